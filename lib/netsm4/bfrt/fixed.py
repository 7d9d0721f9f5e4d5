"""The chips' fixed tables, by the driver's names."""

from netsm4.targets import Target

PORT = "$PORT"
GENERATOR_HEADER_BYTES = 6


def table_prefix(target: Target) -> str:
    """Return tf1 or tf2, with which the names of most of this chip's fixed tables begin."""
    return target.name.replace("tofino", "tf")
