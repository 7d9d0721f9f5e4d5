"""Build the tree of nodes under `bfrt` from a switch's schema."""

from collections.abc import Iterator
from typing import Any, Self

from netsm4.bfrt.messages import ALL_PIPES
from netsm4.bfrt.shell.connection import Connection
from netsm4.bfrt.shell.entry import RemoteTable
from netsm4.bfrt.shell.learn import LearnNode
from netsm4.bfrt.shell.names import attribute_path, is_fixed, program_names, shell_name
from netsm4.bfrt.shell.node import Node
from netsm4.bfrt.shell.printing import print_rows
from netsm4.bfrt.shell.table import TableNode

_ROLES = {TableNode: "Table", LearnNode: "Learn-digest"}


class Branch(Node):
    """A node that only holds others, such as a program, a pipeline or a control."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._children: dict[str, Node] = {}

    def dump(
        self,
        table: bool = False,
        json: bool = False,
        from_hw: bool = False,
        return_ents: bool = False,
        print_zero: bool = True,
    ) -> None:
        """Print the entries of every table under this node."""
        options = {"json": json, "from_hw": from_hw, "return_ents": return_ents}
        for leaf in self._leaves():
            if hasattr(leaf, "dump"):
                leaf.dump(table=table, print_zero=print_zero, **options)

    def clear(self, batch: bool = True) -> None:
        """Clear every table under this node."""
        for leaf in self._leaves():
            if hasattr(leaf, "clear"):
                leaf.clear(batch=batch)

    def info(self, return_info: bool = False, print_info: bool = True) -> Any:
        """Print the tables under this node, or return a dict for each with return_info=True."""
        rows = [leaf._summary() for leaf in self._leaves()]
        if print_info:
            print("Tables under this node:")
            print_rows([row[:-1] for row in rows], ["Full Table Name", "Type", "Usage", "Capacity"])
        names = ("full_name", "type", "usage", "capacity", "node")
        return [dict(zip(names, row, strict=True)) for row in rows] if return_info else None

    def _leaves(self) -> Iterator[Node]:
        for child in self._children.values():
            yield from child._leaves() if isinstance(child, Branch) else [child]

    def _adopt(self, name: str, child: Node) -> None:
        self._children[name] = child
        setattr(self, name, child)

    def _branch(self, names: list[str]) -> "Branch":
        """Return the branch at a path below this one, and make it if it is new."""
        if not names:
            return self
        child = self._children.get(names[0])
        if not isinstance(child, Branch):
            child = Branch(f"{self._path}.{names[0]}")
            self._adopt(names[0], child)
        return child._branch(names[1:])

    def _place(self, full_name: str, kind: type, *arguments: Any) -> None:
        """Make a table's or a digest's node. It takes over the children of a namesake."""
        *parents, name = attribute_path(full_name)
        parent = self._branch(parents)
        leaf, namesake = kind(f"{parent._path}.{name}", *arguments), parent._children.get(name)
        vars(leaf).update(namesake._children if isinstance(namesake, Branch) else {})
        parent._adopt(name, leaf)

    def _document(self) -> None:
        lines = []
        for name in self._public_names():
            member = getattr(self, name)
            if isinstance(member, Branch):
                member._document()
            role = "Node" if isinstance(member, Branch) else _ROLES.get(type(member), "Command")
            lines += [f"{name:<20} - {role}\n"] * callable(member)
        self.__doc__ = f"Available symbols:\n{''.join(lines)}"


class Root(Branch):
    """The object `bfrt`. As a context manager, it closes its connection."""

    def __init__(self, connection: Connection) -> None:
        super().__init__("bfrt")
        self._connection, session = connection, connection.session
        names = program_names(session.program)
        program = Branch(f"bfrt.{names[-1]}")
        self._adopt(names[0], program)
        setattr(self, names[-1], program)
        self.p4_programs_list, self.device_list = names[:1], [session.device]
        # In reverse order, a table comes after the tables that are nested under its name.
        for table in sorted(session.schema.tables.values(), key=shell_name, reverse=True):
            parent = self if is_fixed(table) else program
            parent._place(shell_name(table), TableNode, RemoteTable(connection, table))
        for learn in session.schema.learn_filters:
            program._place(learn.full_name, LearnNode, connection, learn)
        self._document()

    def batch_begin(self) -> None:
        """Start a batch, in which many writes travel to the switch together."""
        self._connection.begin_batch()

    def batch_flush(self, synchronous: bool = True) -> None:
        """Send the batch's writes so far, and keep the batch open."""
        self._connection.flush()

    def batch_end(self) -> None:
        """Send the batch's writes, and close the batch."""
        self._connection.end_batch()

    def complete_operations(self) -> None:
        """Wait until every write so far has reached the switch."""
        self._connection.flush()

    def set_pipe(self, pipe: int = ALL_PIPES) -> None:
        """Address one pipe in all later commands or, with no argument, every pipe again."""
        self._connection.pipe = None if pipe == ALL_PIPES else pipe

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._connection.close()
