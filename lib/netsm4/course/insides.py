"""Internal parts of the library that a notebook opens up. If one moves, only this file changes."""

from netsm4.analysis import style
from netsm4.analysis.claims import HEADLINES, judge
from netsm4.campaigns.modelled import loop_row, throughput_rows
from netsm4.campaigns.paths import protected_paths
from netsm4.campaigns.probe import Span
from netsm4.campaigns.sweep import Point, sweep
from netsm4.errors import in_python
from netsm4.packets import roce
from netsm4.packets.leaks import leaked
from netsm4.programs.open_choices import cost_range
from netsm4.testbed.keyring import switch_keys

__all__ = [
    "HEADLINES",
    "Point",
    "Span",
    "cost_range",
    "in_python",
    "judge",
    "leaked",
    "loop_row",
    "protected_paths",
    "roce",
    "style",
    "sweep",
    "switch_keys",
    "throughput_rows",
]
