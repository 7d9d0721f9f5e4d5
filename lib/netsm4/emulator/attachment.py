"""What the software switch knows of the network interface behind one of its ports."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Attachment:
    """An interface that carries a port's frames. The port tables report both of its fields."""

    longest_frame: Callable[[], int]  # asks the interface, and counts Ethernet's header and FCS
    failed_sends: int = 0
