"""`netsm4 bench`: the software switch's speed beside pysm4's."""

import json

from netsm4.cli.options import AsJson


def command(as_json: AsJson = False) -> None:
    """Time the software switch and pysm4 on the same payloads. It says nothing of a Tofino.

    Example: netsm4 bench --json
    """
    from netsm4.testbed.bench import PAYLOAD_BYTES, PROGRAM, bench

    rates = bench()
    ratio = rates.switch_pps / rates.pysm4_pps
    if as_json:
        rounded = {
            name: round(value, 1) for name, value in (vars(rates) | {"ratio": ratio}).items()
        }
        print(json.dumps({"program": PROGRAM, "payload_bytes": PAYLOAD_BYTES, **rounded}))
    else:
        print(f"{PAYLOAD_BYTES} B payloads per second of processor time, on this machine:")
        print(f"{rates.switch_pps:9,.0f}  software switch running {PROGRAM}")
        print(f"{rates.pysm4_pps:9,.0f}  pysm4")
        print(f"{ratio:9.1f}  times as many")
