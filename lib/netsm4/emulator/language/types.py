"""The types of P4."""

from collections.abc import Mapping
from dataclasses import dataclass, field

MAX_WIDTH = 4096
MAX_STACK = 256


@dataclass(frozen=True)
class Bits:
    width: int
    signed: bool = False

    def __str__(self) -> str:
        return f"{'int' if self.signed else 'bit'}<{self.width}>"


@dataclass(frozen=True)
class Varbit:
    """A header's field of any number of bits up to `width`."""

    width: int

    def __str__(self) -> str:
        return f"varbit<{self.width}>"


@dataclass(frozen=True)
class Simple:
    """A type that is known by its name alone."""

    name: str
    width: int = 0

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False)
class Enum:
    name: str
    members: Mapping[str, int]
    underlying: Bits | None = None

    @property
    def width(self) -> int:
        return self.underlying.width if self.underlying else 32

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False)
class Struct:
    """A struct or a header. `notes` holds the annotations of its fields."""

    name: str
    fields: Mapping[str, "Type"]
    is_header: bool = False
    notes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return sum(each.width for each in self.fields.values())

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Stack:
    element: Struct
    size: int

    @property
    def fields(self) -> Mapping[str, "Type"]:
        return {str(position): self.element for position in range(self.size)}

    @property
    def width(self) -> int:
        return self.element.width * self.size

    def __str__(self) -> str:
        return f"{self.element}[{self.size}]"


Type = Bits | Varbit | Simple | Enum | Struct | Stack

BOOL = Simple("bool", 1)
INTEGER = Simple("int")  # a literal with no width
VOID = Simple("void")
LIST = Simple("a list")
ANY = Simple("_")
PACKET_IN = Simple("packet_in")
PACKET_OUT = Simple("packet_out")
