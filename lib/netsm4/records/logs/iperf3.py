"""iperf3's --json and --json-stream: one row a test, from its closing sums."""

import re
from dataclasses import replace
from typing import Any

from netsm4.records.logs.log import Log
from netsm4.records.logs.steps import AROUND_UDP, Reading, add_row

SIGN = re.compile(r'"version" *:\s*"iperf 3|"test_start" *:|\[ ID\] Interval +Transfer')
IF_EMPTY = "iperf3's plain output rounds its numbers; run iperf3 with --json"


def read(log: Log) -> None:
    protocols = set()
    for line, test in _tests(log):
        if "error" in test or not test.get("end"):
            cause = str(test.get("error", "it has no end"))[:100]
            raise log.error(line, f"this test of iperf3 failed ({cause!r}); run it again")
        start, end = test["start"], test["end"]
        if "accepted_connection" in start and start["test_start"].get("reverse"):
            raise log.error(
                line, "this server only sent, and does not know what arrived; give the client's log"
            )
        protocol = start["test_start"]["protocol"]
        if protocol not in ("UDP", "TCP"):
            raise log.error(line, f"the protocol {protocol[:20]!r} is neither UDP nor TCP")
        protocols.add(protocol)
        if len(protocols) > 1:
            raise log.error(line, "the log has tests of two protocols; import them separately")
        if protocol == "UDP":
            size = start["test_start"]["blksize"]
            sized = replace(log, settings={"payload_bytes": size} | log.settings)
            rates = _datagram_rates(size, end, server="accepted_connection" in start)
            if None in rates:
                log.notes.append(
                    "this log knows only its own end; "
                    "a client of iperf3 3.12 or later shows both what was sent and what arrived"
                )
            add_row(sized, Reading((line,), sent_frame=size + AROUND_UDP), *rates)
        else:
            log.kind = "throughput"
            log.notes.append("gbps is what TCP delivered, and payload_bytes its longest segment")
            size = start.get("tcp_mss") or start.get("tcp_mss_default") or None
            gbps = end["sum_received"]["bytes"] * 8 / end["sum_received"]["seconds"] / 1e9
            log.add({"payload_bytes": size, "gbps": gbps}, line)
        if start["test_start"].get("bidir"):
            log.notes.append("of a test in both directions, the client's to the server is taken")


def _datagram_rates(
    size: int, end: dict[str, Any], *, server: bool
) -> tuple[float | None, float | None]:
    """Return the rates at which datagrams were sent and received, or None for one not stated.

    `lost_packets` counts only the gaps before the last datagram that arrived, so it is 0 when none
    did. It is exact only against the receiver's own `packets`, which ends at that datagram too.
    """
    own = end["sum"]
    if server:
        return None, (own["packets"] - own["lost_packets"]) / own["seconds"]
    if "sum_received" not in end:
        return own["packets"] / own["seconds"], None
    # The receiver's clock also runs while it waits for the end, which would look like loss.
    sent, received = end["sum_sent"], end["sum_received"]
    return sent["bytes"] / size / sent["seconds"], received["bytes"] / size / sent["seconds"]


def _tests(log: Log) -> list[tuple[int, dict[str, Any]]]:
    """List each test once. Its two ends have one cookie, and only the client knows both sums."""
    tests: list[tuple[int, dict[str, Any]]] = []
    for line, part in log.documents():
        if part.get("event", "start") == "start" or not tests:
            tests.append((line, {}))
        tests[-1][1].update({part["event"]: part["data"]} if "event" in part else part)
    once: dict[Any, tuple[int, dict[str, Any]]] = {}
    for at, (line, test) in enumerate(tests):
        start = test.get("start", {})
        if (cookie := start.get("cookie", at)) not in once or "connecting_to" in start:
            once[cookie] = line, test
    if len(once) < len(tests):
        log.notes.append("client and server both give a result; the client's is taken")
    return list(once.values())
