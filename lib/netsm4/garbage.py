"""Tune Python's garbage collector for a process that is ours. The library never does so itself."""

import gc


def collect_seldom() -> None:
    """Make the garbage collector run less often.

    A switch's tables are millions of small objects. At its usual pace the collector walks them so
    often that it takes a third of the time.
    """
    gc.set_threshold(200_000, 3, 3)
