"""`netsm4 counters`: show what a testbed's switches have carried and dropped."""

import json
import sys

from netsm4.cli.options import AsJson, TestbedFile

_COLUMNS = ("sent_packets", "sent_bytes", "delivered_packets", "delivered_bytes")


def command(path: TestbedFile, as_json: AsJson = False) -> None:
    """Show why each switch has dropped packets and, for sm4-esp, what each tunnel has carried.

    Example: netsm4 counters esp.toml
    """
    from netsm4.testbed.advice import explain_drops
    from netsm4.testbed.lab import Lab
    from netsm4.testbed.testbed_file import read_testbed

    testbed = read_testbed(path)
    with Lab(testbed, bind=False) as lab:
        traffic, drops = lab.traffic(), lab.drops()
    for name in lab.network.switches:
        print(f"switch {name} has no address, so it has only just started", file=sys.stderr)
    rows = [
        {"id": key_id, "direction": str(testbed.directions[key_id])} | counts
        for key_id, counts in traffic.items()
    ]
    if as_json:
        print(json.dumps({"tunnels": rows, "dropped": drops}))
        return
    names = ("id", "direction", *_COLUMNS)
    for cells in [names, *([row.get(name, "-") for name in names] for row in rows)] if rows else []:
        print("{:>5}  {:20} {:>13} {:>14} {:>18} {:>16}".format(*cells))
    for name, reasons in drops.items():
        for line in explain_drops(testbed.program, reasons) if reasons else ["dropped nothing"]:
            print(f"switch {name} {line}")
