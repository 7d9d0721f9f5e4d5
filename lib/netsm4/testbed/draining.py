"""Wait until the packets that are inside a switch have left it, by watching its counters.

A packet is inside from when a port receives it until a port sends it or the program drops it.
"""

import time
from collections.abc import Callable

PATIENCE_SECONDS = 30.0  # After this, the packets that are still missing count as lost.
_POLL_SECONDS = 0.02
# Under traffic a switch is never empty, and new short packets may leave before an old long one.
# In each round as many packets leave as were inside at its start, which takes at least the time of
# the shortest packet. ESP's longest packet takes about 12 times as long as a TCP acknowledgement.
_ROUNDS = 16


def wait_for_departures(entered: Callable[[], int], left: Callable[[], int]) -> int:
    """Wait for the packets that have entered so far. Give how many the counters never saw leave."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    for _ in range(_ROUNDS):
        gone, due = left(), entered()  # Read in this order, equal counts prove that it was empty.
        if gone >= due:
            break
        while (gone := left()) < due:
            if time.monotonic() > deadline:
                return due - gone
            time.sleep(_POLL_SECONDS)
    return 0
