"""The kinds of figure and table that more than one paper has."""

from collections.abc import Sequence

import pandas as pd

from netsm4.analysis import plots
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, exhibit
from netsm4.analysis.figures import choosing
from netsm4.analysis.figures.choosing import SHARES, of_or_new, required

ON_INTERNAL_PORTS = "on the two internal loop ports unless the legend names others."
CHACHA_IS_DERIVED = "P4-ChaCha's published point is derived from NET-SM4's percentage."


def on_one_port(points: pd.DataFrame, programs: Sequence[str]) -> pd.DataFrame:
    return choosing.whole_groups(of_or_new(points[points["loop_ports"] == 1], *programs))


def one_port_rates(evidence: Evidence, name: str, title: str, programs: Sequence[str]) -> Exhibit:
    wanted = f"{choosing.RATE_COLUMNS} of {', '.join(programs)} or a new program on one loop port"
    points = required(on_one_port(evidence.rates, programs), wanted, "payload_bytes")
    caption = "Peak throughput of payload on one loop port, as the mean over trials."
    if "chacha20" in programs:
        caption += f" {CHACHA_IS_DERIVED}"
    columns = ["program", "payload_bytes", "gbps", "source"]
    if choosing.measured(points)["lossless_gbps"].notna().any():
        columns.append("lossless_gbps")
    draw = plots.chart(points, "payload_bytes", "gbps")
    return exhibit(name, title, caption, points, columns, draw)


def key_counts(
    evidence: Evidence, name: str, title: str, programs: Sequence[str], *, log: bool = False
) -> Exhibit:
    wanted = f"{choosing.KEY_COLUMNS} of {', '.join(programs)} or a new program"
    points = required(of_or_new(evidence.keys, *programs), wanted)
    notes = points["note"].where(points["note"] != "", points["limit"])
    caption = "The most keys that each program holds at once."
    if "aes-256" in programs:
        caption += " The paper gives P4-AES's as an upper bound."
    draw = plots.ranking(points, "keys", "Keys (count)", log=log)
    columns = ["program", "keys", "source", "note"]
    return exhibit(name, title, caption, points.assign(note=notes), columns, draw)


def resource_table(rows: pd.DataFrame, name: str, title: str) -> Exhibit:
    points = required(rows, f"{choosing.RESOURCE_COLUMNS} of its programs")
    columns = ["program", *SHARES, "stages", "computing_stages", "keys", "source"]
    if not points["fits"].all():
        columns += ["fits", "reason"]
    caption = (
        "Shares of a Tofino 1 pipe. Stages are those allocated, and Computing those that hold "
        "the cipher's rounds. Keys is the number that the build is sized for."
    )
    return exhibit(name, title, caption, points, columns)


def saturation(
    evidence: Evidence, name: str, title: str, programs: Sequence[str], payload_bytes: int
) -> Exhibit:
    """Received against offered rate. A published peak is marked where the two are equal."""
    peaks = evidence.rates[evidence.rates["source"] == "published"]
    peaks = peaks.assign(offered_mpps=peaks["mpps"], received_mpps=peaks["mpps"])
    rows = pd.concat([evidence.curves, peaks[list(evidence.curves)]], ignore_index=True)
    rows = like_the_paper(rows[rows["payload_bytes"] == payload_bytes], programs)
    wanted = f"{choosing.SWEEP_COLUMNS} of {' or '.join(programs)} at {payload_bytes} B"
    points = required(rows, wanted, "offered_mpps")
    caption = (
        f"Received against offered rate for {payload_bytes} B, {ON_INTERNAL_PORTS} Past "
        "saturation the model assumes that a full loop port drops new and half-finished packets "
        "alike; no published number tests that. A published peak is marked on the diagonal."
    )
    columns = ["program", "offered_mpps", "received_mpps", "loop_ports", "source"]
    origin = points[points["source"] == "modelled"].drop_duplicates(["program", "setup"])
    drawn = pd.concat([points, origin.assign(offered_mpps=0.0, received_mpps=0.0, trials=1)])
    draw = plots.chart(drawn, "offered_mpps", "received_mpps")
    points["offered_mpps"] = points["offered_mpps"].mask(points["source"] == "published")
    return exhibit(name, title, caption, points, columns, draw)


def like_the_paper(points: pd.DataFrame, programs: Sequence[str]) -> pd.DataFrame:
    """Rows on two loop ports, as P4-AES and SipID ran, and measured rows on any others."""
    two = points["loop_ports"] == 2
    internal = points["port_kind"] == "internal"
    chosen = points["program"].isin(programs) & (two | (points["source"] == "measured"))
    new = points.index.isin(of_or_new(points[two & internal]).index)
    rows = points[chosen | new]
    setups = []
    for row in rows.to_dict("records"):
        words = [word for word in row["setup"].split(", ") if word not in ("", "internal ports")]
        if (row["loop_ports"], row["port_kind"]) != (2, "internal"):
            words.insert(0, f"{row['port_kind']} ports: {row['loop_ports']:g}")
        setups.append(", ".join(words))
    return rows.assign(setup=pd.Series(setups, index=rows.index, dtype=str))
