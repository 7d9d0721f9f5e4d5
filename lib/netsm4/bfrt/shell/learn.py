"""A Digest of the P4 in the shell's tree, which calls a function with what the switch learns."""

from typing import Any

from netsm4.bfrt.messages import Message
from netsm4.bfrt.schema import LearnFilter
from netsm4.bfrt.shell.attributes import Callback, print_target, target_of
from netsm4.bfrt.shell.connection import BfRtTableError, Connection
from netsm4.bfrt.shell.names import attribute_path, by_id
from netsm4.bfrt.shell.node import Node
from netsm4.bfrt.shell.printing import field_lines, print_rows


class LearnNode(Node):
    def __init__(self, path: str, connection: Connection, learn: LearnFilter) -> None:
        super().__init__(path)
        self._connection, self._learn, self._source = connection, learn, ("digest", learn.id)
        self.__doc__ = (
            f"The digest {learn.full_name}.\n\nFields:\n{field_lines(learn.fields.values())}\n"
            + "Commands:\n    "
            + "\n    ".join(self._public_names())
        )

    def callback_register(self, callback: Callback | None = None) -> None:
        """Call `callback` with each list of digests that the switch sends.

        It takes dev_id, pipe_id, direction, parser_id, session and a list of dicts.
        """
        names = {field.id: name for name, field in self._learn.fields.items()}

        def receive(notice: Message) -> None:
            learned = [
                {names[field.field_id]: int.from_bytes(field.stream) for field in each.fields}
                for each in notice.data
            ]
            (callback or _print_learned)(*target_of(notice), None, learned)

        if self._source in self._connection.receivers:
            raise self._failure("callback_register", "Already exists", 4)
        self._connection.listen()
        self._connection.receivers[self._source] = receive

    def callback_deregister(self) -> None:
        """Stop calling the function that was registered."""
        if not self._connection.receivers.pop(self._source, None):
            raise self._failure("callback_deregister", "Object not found", 6)

    def info(self, return_info: bool = False, print_info: bool = True) -> dict[str, Any] | None:
        """Print the digest's fields, or return them with return_info=True."""
        full_name, fields = self._learn.full_name, by_id(self._learn.fields.values())
        name = attribute_path(full_name)[-1]
        if print_info:
            print(f"Learn Name: {name}\nFull Name: {full_name}\nFields:")
            print_rows([[field.name, field.bits] for field in fields], ["Name", "Size"])
        sizes = [{"name": field.name, "size": field.bits} for field in fields]
        return (
            {"learn_name": name, "full_name": full_name, "fields": sizes} if return_info else None
        )

    def _summary(self) -> list[Any]:
        return [self._learn.full_name, "LEARN", "N/A", "N/A", self]

    def _failure(self, task: str, words: str, sts: int) -> BfRtTableError:
        name = self._learn.full_name
        return BfRtTableError(f"Error: {task} failed on learn {name} with sts {words}", sts)


def _print_learned(
    dev_id: int, pipe_id: int, direction: int, parser_id: int, session: None, data: Any
) -> None:
    print_target(dev_id, pipe_id, direction, parser_id)
    print(f"\nLearn data:\n{data}")
