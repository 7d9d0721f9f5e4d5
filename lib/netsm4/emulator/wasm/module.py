"""Gather a program's functions, give its fields their addresses, and compile them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import wasmtime

from netsm4.emulator.wasm.code import (
    Cell,
    Code,
    Variable,
    function,
    pop,
    push,
    sequence,
    word_count,
)
from netsm4.emulator.wasm.memory import Memory, engine
from netsm4.errors import Netsm4Error

MAX_CODE = 30_000_000  # characters of WebAssembly text
MAIN, QUEUE, OUTPUT = MEMORIES = "$main", "$queue", "$output"

_SLOT_WORDS = count()
_SLOT_ACCESS = re.compile(r"slot\.([gs])et (\d+)")
_HOOK_START, _HOOK_END = "(;", ";)"
_TRANSLATING: ContextVar["Module"] = ContextVar("module")
RUNNING: ContextVar[Callable[[int], None]] = ContextVar("running")  # It serves the callbacks.


class TooLarge(Exception):
    """The program would make more code than can be compiled in a reasonable time."""


class Slot:
    """Storage for one field, which is 0 when a gress begins. `Module.add_gress` places it."""

    def __init__(self, width: int, name: str = "") -> None:
        self.width, self.name = width, name  # A trace shows only the slots that have a name.
        self.numbers = [str(next(_SLOT_WORDS)) for _ in range(word_count(width))]
        self.words = [Variable(f"slot.get {each}", f"slot.set {each}") for each in self.numbers]


class Callback(NamedTuple):
    """A Python function that the code calls, and where its arguments and its result are put."""

    function: Callable[..., int | None]
    arguments: list[tuple[int, int]]  # each one's address and bytes
    result: tuple[int, int]


def hook(code: Code) -> Code:
    """Mark code that is compiled only for tracing. Everywhere else it is a comment."""
    return f"{_HOOK_START} {code} {_HOOK_END}"


def module() -> "Module":
    """Return the module of the program that is being translated."""
    return _TRANSLATING.get()


class Module:
    """A program's code. All switches that run the program share it, each with its own memory."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.functions: dict[str, Code] = {}
        self.callbacks: list[Callback] = []
        self.named: list[Slot] = []
        self._gresses: dict[str, tuple[Code, dict[str, int]]] = {}  # with the slots' addresses
        self._compiled: dict[bool, wasmtime.Module] = {}
        self._spent = 0

    @contextmanager
    def translating(self) -> Iterator[None]:
        token = _TRANSLATING.set(self)
        try:
            yield
        finally:
            _TRANSLATING.reset(token)

    def spend(self, code: Code) -> Code:
        """Count new code against the limit, and return it."""
        self._spent += len(code)
        if self._spent > MAX_CODE:
            raise TooLarge
        return code

    def slot(self, width: int, name: str) -> Slot:
        """Return new storage. If it has a name, traces will show it."""
        slot = Slot(width, name)
        self.named += [slot] * bool(name)
        return slot

    def callback(self, target: Callable[..., Any], widths: Sequence[int], result: int = 0) -> Code:
        """Return code that calls `target(machine, *values)` with values from the stack.

        `widths` are those of the values, and `result` is that of the value that it pushes.
        """
        sizes = [8 * word_count(width) for width in (*widths, result)]
        places = [(self.memory.allocate(size), size) for size in sizes]
        *inputs, outputs = ([Cell(at + n) for n in range(0, size, 8)] for at, size in places)
        self.callbacks.append(Callback(target, places[:-1], places[-1]))
        return sequence(
            pop([cell for cells in inputs for cell in cells]),
            f"i32.const {len(self.callbacks) - 1} call $python",
            push(*outputs),
        )

    def add_gress(self, name: str, code: Code) -> dict[str, int]:
        """Define a function that uses slots, and return the address of each word that it sets."""
        written = dict.fromkeys(number for way, number in _SLOT_ACCESS.findall(code) if way == "s")
        start = self.memory.allocate(8 * len(written))
        addresses = dict(zip(written, count(start, 8)))
        self._gresses[name] = code, addresses
        return addresses

    def instantiate(self, memories: Sequence[Memory], traced: bool) -> Callable[[], None]:
        """Return the function `run`, working on these memories. The first call compiles it."""
        if traced not in self._compiled:
            try:
                self._compiled[traced] = wasmtime.Module(engine(), self._text(traced))
            except wasmtime.WasmtimeError as error:
                cause = str(error).strip().splitlines()[-1].strip()
                raise Netsm4Error(f"the program is too large to compile: {cause}") from None
        store = memories[0].store
        imports: list[Any] = [_linker().get(store, "", "python"), *(m.handle for m in memories)]
        run: Any = wasmtime.Instance(store, self._compiled[traced], imports).exports(store)["run"]
        return lambda: run(store)

    def _text(self, traced: bool) -> str:
        def chosen(code: Code) -> Code:
            if traced:
                return code.replace(_HOOK_START, "").replace(_HOOK_END, "")
            return "".join([part.rpartition(_HOOK_END)[2] for part in code.split(_HOOK_START)])

        gresses = [
            function(name, _placed(chosen(code), addresses, traced))
            for name, (code, addresses) in self._gresses.items()
        ]
        return sequence(
            '(module (import "" "python" (func $python (param i32)))',
            *(f'(import "" "{name}" (memory {name} 1))' for name in MEMORIES),
            *map(chosen, self.functions.values()),
            *gresses,
            '(export "run" (func $run)))',
        )


def _placed(code: Code, addresses: dict[str, int], traced: bool) -> Code:
    """Turn slots into memory. A field that nothing reads is stored only for a trace."""
    read = {number for way, number in _SLOT_ACCESS.findall(code) if way == "g"}

    def access(found: re.Match[str]) -> Code:
        way, number = found.groups()
        if number not in addresses:
            return push(0)
        cell = Cell(addresses[number])
        return cell.code if way == "g" else cell.pop if traced or number in read else "drop"

    start, size = min(addresses.values(), default=0), 8 * len(addresses)
    clear = f"i32.const {start} i32.const 0 i32.const {size} memory.fill"
    return f"{clear} {_SLOT_ACCESS.sub(access, code)}"


@cache
def _linker() -> wasmtime.Linker:
    """Return the one way back to Python. wasmtime would keep alive a switch that it led to."""
    linker = wasmtime.Linker(engine())
    signature = wasmtime.FuncType([wasmtime.ValType.i32()], [])
    linker.define_func("", "python", signature, lambda number: RUNNING.get()(number))
    return linker
