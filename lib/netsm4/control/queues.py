"""Give one queue of each loop port strict priority, through the traffic manager's tables."""

from collections.abc import Iterable
from typing import Any

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry
from netsm4.bfrt.fixed import table_prefix
from netsm4.errors import Netsm4Error
from netsm4.programs.common.program import Program
from netsm4.targets import PORTS_PER_PIPE


def prefer_later_passes(client: Client, program: Program, loop_ports: Iterable[int]) -> None:
    """Make a full loop port drop new packets, and none that it has already spent passes on.

    It does nothing for a program that uses one queue, or on the software switch, which has none.
    """
    queue, prefix = program.framing.priority_queue, f"{table_prefix(program.target)}.tm"
    if queue is None or f"{prefix}.queue.sched_cfg" not in client.schema:
        return
    for port in loop_ports:
        pipe = port // PORTS_PER_PIPE
        found: Any = client.get([Entry(f"{prefix}.port.cfg", {"dev_port": port}, None)], pipe)
        queues = found[0].data["egress_qid_queues"] if found else []
        if len(queues) <= queue or queues[queue] == queues[0]:
            raise Netsm4Error(
                f"loop port {port} of the switch at {client.address} has no queue {queue} of its "
                "own; restore the port's default queues, or restart the switch"
            )
        key = {"pg_id": found[0].data["pg_id"], "pg_queue": queues[queue]}
        client.modify(
            [Entry(f"{prefix}.queue.sched_cfg", key, None, {"max_priority": "HIGH"})], pipe
        )
