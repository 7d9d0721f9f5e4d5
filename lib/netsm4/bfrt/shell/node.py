"""The base of every object in the shell's tree."""

import difflib
import inspect
import textwrap
from collections.abc import Callable
from typing import Any, NoReturn

from netsm4.errors import Netsm4Error

_LACKING = (  # The SDE's shell has these commands, and this one does not.
    *("devcall", "reload", "set_direction", "set_parser", "get_handle", "get_key"),
    *("transaction_begin", "transaction_verify", "transaction_commit", "transaction_abort"),
    *("dynamic_hash_get", "dynamic_hash_set", "dynamic_key_mask_get", "dynamic_key_mask_set"),
    *("pre_device_config_get", "pre_device_config_set", "selector_table_update_cb_set"),
)


class NoSuchName(Netsm4Error, AttributeError):
    """A script asked a node for a table or a command that it does not have."""


class _Command:
    """A command of a node.

    Jupyter completes the parameters of such an object, but not those of a plain function that is
    added to a node at run time.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self.__name__ = function, function.__name__
        parameters = inspect.signature(function).parameters.values()
        self.__signature__ = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
        self.__doc__ = f"{textwrap.fill(repr(self), 92)}\n\n{inspect.getdoc(function)}"

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return self._function(*arguments, **named)

    def __repr__(self) -> str:
        return f"{self.__name__}{self.__signature__}"


class Node:
    """A node of the tree. Its children and commands are plain attributes, for tab completion."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise NoSuchName(f"netsm4's shell has none of the SDE's private names, such as {name}")
        if name in _LACKING:
            raise NoSuchName(f"netsm4's shell does not support {name}")
        names = self._public_names()
        near = difflib.get_close_matches(name, names, n=1)
        hint = f"did you mean {near[0]}?" if near else f"it has {', '.join(names)}"
        raise NoSuchName(f"{self._path} has no {name}; {hint}")

    def __call__(self) -> NoReturn:
        raise Netsm4Error(
            "netsm4's shell does not change context when a node is called; "
            f"assign the node to a variable, as in: node = {self._path}"
        )

    def __repr__(self) -> str:
        return f"<{self._path}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Show what a node holds when its name is typed into IPython, as the SDE's shell does."""
        printer.text(self.__doc__)

    def _public_names(self) -> list[str]:
        return sorted(name for name in dir(self) if not name.startswith("_"))

    def _offer(self, *commands: Callable[..., Any]) -> None:
        for command in commands:
            setattr(self, command.__name__, _Command(command))
