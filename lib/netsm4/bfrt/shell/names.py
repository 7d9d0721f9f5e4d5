"""Turn the compiler's names into the Python names that `bfrt_python` uses."""

import keyword
import re
from collections.abc import Collection

from netsm4.bfrt.entries import Lpm, Range, Ternary
from netsm4.bfrt.schema import Field, Table

_SUFFIXES: dict[type | None, tuple[str, ...]] = {
    Ternary: ("", "_mask"),
    Lpm: ("", "_p_length"),
    Range: ("_start", "_end"),
}
_FIXED = ("port", "pre", "mirror", "pktgen", "tf1", "tf2")
_WHOLE_NAME = 21  # a depth at which no name is shortened
_OPTIONS = ("pipe", "table", "handle", "regex")  # The commands have parameters of these names.


def program_names(program: str) -> list[str]:
    """List the attributes of `bfrt` that lead to a program, the SDE's own first.

    The SDE's shell puts `p4_` before a name that it had to change. Its build scripts take no
    hyphens, so on a Tofino `sm4-4x2` is usually `sm4_4x2`, and that name is offered too.
    """
    plain = re.sub(r"\W", "_", program, flags=re.ASCII)
    usable = plain.isidentifier() and not keyword.iskeyword(plain)
    usable &= plain not in (*_FIXED, "clear", "dump", "info")
    if plain.lower().startswith("p4_") or (usable and plain == program):
        return [plain]
    return [f"p4_{plain}", plain] if usable else [f"p4_{plain}"]


def shell_name(table: Table) -> str:
    """Return a table's full name in the shell, which renames most of the chip's fixed tables."""
    if not table.full_name.startswith("$"):
        return table.full_name
    name = table.full_name[1:].lower()
    return f"port.{name}" if table.kind.startswith("Port") else name


def is_fixed(table: Table) -> bool:
    """Tell whether a table is the chip's own, which hangs from `bfrt` and not from a program."""
    return shell_name(table).partition(".")[0] in _FIXED


def attribute_path(full_name: str) -> list[str]:
    """List the attributes that lead from a program, or from `bfrt`, to a table."""
    parts = full_name.replace("$", "").split(".")
    return [f"table_{part}" if keyword.iskeyword(part) else part for part in parts]


def command_name(verb: str, action: str | None) -> str:
    """Name the command that does `verb` with an action, such as `add_with_send`."""
    return f"{verb}_with_{action.rpartition('.')[2].replace('$', '')}" if action else verb


def key_fields(table: Table) -> list[Field]:
    """List a table's key fields and its priority, in the order of a command's parameters."""
    return by_id([*table.key.values(), *filter(None, [table.priority])])


def by_id(fields: Collection[Field]) -> list[Field]:
    return sorted(fields, key=lambda field: field.id)


def parameter_names(
    key: Collection[Field], data: Collection[Field]
) -> tuple[list[list[str]], list[str]]:
    """Name a command's parameters: one or two for each key field, and one for each data field.

    All names are cut to their last few dotted parts: to the fewest that tell them all apart.
    """
    for depth in range(1, _WHOLE_NAME + 1):
        keys, datas = _shortened(key, depth, "key_"), _shortened(data, depth, "data_")
        if len({*keys, *datas}) == len(key) + len(data):
            break
        # The SDE's shell compares ever longer data names with the same short key names.
        if len(set(keys)) == len(keys) and set(keys) & set(_shortened(data, _WHOLE_NAME, "data_")):
            keys, datas = (
                _shortened(key, _WHOLE_NAME, "key_"),
                _shortened(data, _WHOLE_NAME, "data_"),
            )
            break
    if set(keys) & set(datas):
        keys, datas = [f"{name}_key" for name in keys], [f"{name}_data" for name in datas]
    pairs = zip(keys, key, strict=True)
    return [[name + end for end in _SUFFIXES.get(f.match, ("",))] for name, f in pairs], datas


def _shortened(fields: Collection[Field], depth: int, prefix: str) -> list[str]:
    names = []
    for field in fields:
        plain = re.sub(r" & |[^\w.]", "_", field.name.replace("$", "")).replace("__", "_")
        name = "_".join(plain.split(".")[-depth:])
        usable = name.isidentifier() and not keyword.iskeyword(name) and name not in _OPTIONS
        names.append(name if usable else prefix + name)
    return names
