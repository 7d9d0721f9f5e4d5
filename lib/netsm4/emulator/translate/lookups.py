"""Write the code that finds a key's row in a table's image, and runs the row's action."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from netsm4.emulator.language.types import Type
from netsm4.emulator.state import images
from netsm4.emulator.state.idle import Idle
from netsm4.emulator.state.images import Shape
from netsm4.emulator.state.tables import Table
from netsm4.emulator.tracing import traced
from netsm4.emulator.translate.cells import PIPE
from netsm4.emulator.translate.operands import Value, steady, with_words
from netsm4.emulator.translate.statements import returning
from netsm4.emulator.wasm.code import (
    WORD,
    Code,
    Number,
    Variable,
    Word,
    all_of,
    at_most,
    bits_of,
    choose,
    first_of,
    function,
    invoke,
    load,
    load_bits,
    local,
    ones,
    push,
    repeat_while,
    sequence,
    when,
    word_count,
)
from netsm4.emulator.wasm.module import Slot, module

_DIRECTORY = PIPE * images.DIRECTORY_BYTES  # how far its pipe's lies from a table's first

# No action can apply a table, so these last until the next lookup.
_ENTRY = local("entry")  # the row that the key has found
ROW = local("row")  # the row whose action runs, which only a selector makes another
ACTION = load(ROW, size=2)
HIT = load(_ENTRY, images.HIT_BIT // 8, size=1)
_CELL = load(_ENTRY, images.CELL_BIT // 8, size=4)


def _key_words(shape: Shape) -> list[Variable]:
    return [local(f"key{at}") for at in range(word_count(sum(shape.widths)))]


def lookup(table: Table, fields: Sequence[Sequence[Number]]) -> Code:
    """Find the row for a key, which is given as each field's words."""
    shape, key = table.shape, _key_words(table.shape)
    packed = bits_of(list(zip(fields, shape.widths, strict=True)), 0, sum(shape.widths))

    def directory(word: int) -> Word:
        return load(_DIRECTORY, table.address + word)

    def indexed(number: Number) -> Code:
        return _ENTRY.set(directory(images.ROWS) + number * shape.row_bytes)

    if shape.is_short:
        find = indexed(key[0] if key else 0)
    else:
        find = _ENTRY.set(Word(invoke(_search(shape), _DIRECTORY + table.address, *key)))
        if len(key) == 1:
            gathered = (key[0] & directory(images.CARED)) * directory(images.MULTIPLIER)
            shift = directory(images.SHIFT)
            find = when(shift, indexed(gathered >> shift), otherwise=find)
    held = (variable.set(word) for variable, word in zip(key, packed, strict=True))
    return sequence(*held, find, ROW.set(_ENTRY))


def _search(shape: Shape) -> str:
    """Define the function that searches the hash tables of such an image, and return its name."""
    key, fields = _key_words(shape), [_key_field(shape, at) for at in shape.ranges]
    bounds = [f"{sum(shape.widths[at + 1 :])}+{shape.widths[at]}" for at in shape.ranges]
    name = f"search/{len(key)}/{shape.row_bytes}/{'/'.join(bounds)}"
    if name in module().functions:
        return name
    directory, best, table, at, end = map(local, ("directory", "best", "table", "at", "end"))
    masked = [local(f"masked{n}") for n in range(len(key))]
    start = load(directory, images.START)
    bucket = images.hashed(masked) >> load(table, images.BUCKET_SHIFT)
    offsets = count(8, 8)  # of a candidate's words, after its row's number
    tests = [load(at, next(offsets)) == word for word in masked]
    for field in fields:
        low, high = ([load(at, next(offsets)) for _ in field] for _ in ("low", "high"))
        tests += [at_most(low, field), at_most(field, high)]
    take = best.set(choose(load(at) < best, load(at), best)), end.set(0)
    search_one_mask = (
        *(word.set(key[n] & load(table, images.MASK + 8 * n)) for n, word in enumerate(masked)),
        at.set(start + load(table, images.BUCKETS) + bucket * 4),
        end.set(start + load(at, 4, size=4)),
        at.set(start + load(at, size=4)),
        repeat_while(at < end, when(all_of(tests), *take), at.set(at + next(offsets))),
        table.set(table + (images.MASK + 8 * len(key))),
    )
    module().functions[name] = module().spend(
        function(
            name,
            best.set(load(directory, images.MISS)),
            table.set(load(directory, images.MASKS)),
            repeat_while(load(table, images.BEST) < best, *search_one_mask),
            push(load(directory, images.ROWS) + best * shape.row_bytes),
            parameters=["directory", *(f"key{n}" for n in range(len(key)))],
            results=1,
        )
    )
    return name


def _key_field(shape: Shape, at: int) -> list[Number]:
    """Return the words of one field of the key that was last looked up."""
    whole = [(_key_words(shape), sum(shape.widths))]
    return bits_of(whole, sum(shape.widths[at + 1 :]), shape.widths[at])


def action_data(kinds: Sequence[Type]) -> list[Value]:
    """Return an action's parameters, as they lie in the row that was last found."""
    data, offset = [], 8
    for kind in kinds:
        size = 8 * word_count(kind.width)
        data.append(steady(kind, [load(ROW, at) for at in range(offset, offset + size, 8)]))
        offset += size
    return data


def only_datum(table: Table, kind: Type) -> Value:
    """Return the value in a table with no key and one datum, without disturbing the last lookup."""
    return steady(kind, load_bits(load(_DIRECTORY, table.address + images.ROWS), WORD, kind.width))


def application(
    table: Table,
    key: Sequence[Value],
    actions: Sequence[Code],
    cell_slots: Sequence[Slot],
    flow: Value | None,
    line: int,
) -> Code:
    """Return the code of `table.apply()`.

    `cell_slots` are those of the direct externs, and a selector chooses by the hash `flow`.
    """
    find = [with_words(key, lambda *fields: lookup(table, fields))]
    if flow:
        first, members = load(_ENTRY, 8, size=4), load(_ENTRY, 12, size=4)
        member = (first + Word(flow.read) % members) * table.shape.row_bytes
        start = load(_DIRECTORY, table.address + images.START)
        find += [when(ACTION == images.GROUP, ROW.set(start + member))]
    find += [slot.words[0].set(_CELL) for slot in cell_slots]
    find += [array.touching(_CELL) for array in table.direct if isinstance(array, Idle)]
    act = first_of([(number == ACTION, code) for number, code in enumerate(actions) if code])
    return sequence(*find, returning(act, _recording(table, line)))


def _recording(table: Table, line: int) -> Code:
    def record(machine: Any, hit: int, row: int, packed: int) -> None:
        spec = table.actions[machine.memory.number(row, 2)]
        key, data, below = {}, {}, sum(table.shape.widths)
        for each in table.key:
            below -= each.width
            key[each.name] = packed >> below & ones(each.width)
        for name, width in spec.parameters.items():
            size = 8 * word_count(width)
            data[name], row = machine.memory.number(row + 8, size), row + size
        lookup = {"table": table.name, "hit": bool(hit), "action": spec.name}
        machine.tracer.step(line, **lookup, key=key, data=data)

    key = _key_words(table.shape), sum(table.shape.widths)
    return traced(record, [([HIT], 1), ([ROW], WORD), key])
