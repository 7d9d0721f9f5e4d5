"""The claims of the slides on ChaCha primitives. Only rows from a SmartNIC can decide them."""

from functools import partial

import numpy as np

from netsm4.analysis.claims.facts import Facts
from netsm4.analysis.claims.rules import BY_MEASUREMENT, LATENCY, RATE, Claim, yes_or_no
from netsm4.analysis.claims.spans import Span, combined, every
from netsm4.analysis.figures.relatives import PRIMITIVES
from netsm4.analysis.style import look

_SIZES = (64, 128, 256)
_NO_NIC = "This needs a SmartNIC. Our version runs on a switch, which says nothing about a NIC."


def _cut(facts: Facts, size: int, end: str) -> Span:
    """Return the `min` or the `max` of the primitives' savings in latency, in percent."""
    rows = [row for name in PRIMITIVES for row in facts.rows("latencies", name, payload_bytes=size)]
    rows = facts.take(rows, f"latency of the primitives at {size} B")
    host = facts.beside("host-enc", size, "latency_us")
    cuts = (Span.of(1) - Span.of_point(row, "latency_us") / host for row in rows)
    return combined(getattr(np, end), cuts) * 100


def _beats_the_host(facts: Facts) -> Span:
    return every(
        facts.rate("nic-enc", n, None) > facts.beside("host-enc", n, "gbps") for n in _SIZES
    )


CLAIMS = (
    yes_or_no(
        "primitives.beats_host", "Throughput chart", "The SmartNIC encrypts faster than the host",
        BY_MEASUREMENT, _beats_the_host, _NO_NIC,
    ),
    *(
        Claim(
            f"primitives.{program.replace('-', '_')}.{size}.mpps",
            f"The message rate of “{look(program).label}” with {size} B messages",
            RATE, BY_MEASUREMENT,
            partial(Facts.rate, design=program, size=size, loop_ports=None, unit="mpps"), _NO_NIC,
        )
        for program in PRIMITIVES
        for size in _SIZES
    ),
    *(
        Claim(
            f"primitives.latency_cut_{end}.{size}",
            f"The {which} saving in latency over the host, with {size} B messages",
            LATENCY, BY_MEASUREMENT, partial(_cut, size=size, end=end), _NO_NIC,
        )
        for size in _SIZES
        for end, which in (("min", "least"), ("max", "greatest"))
    ),
)  # fmt: skip
