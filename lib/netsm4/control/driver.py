"""Say how to start Intel's driver, bf_switchd, and check what its fixed tables tell of it."""

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry
from netsm4.bfrt.fixed import table_prefix
from netsm4.errors import Netsm4Error
from netsm4.targets import TARGETS, TOFINO1, Target

LEAST_SDE = "9.7"  # the first to name the packet generator's tables after their chip


def start_command(conf: object, target: Target) -> str:
    """Give the command that starts the driver, listening on loopback to keep the keys private."""
    chip = "" if target == TOFINO1 else f" --arch {target.name}"  # Old SDEs refuse "tf2".
    return f'$SDE/run_switchd.sh{chip} -c "{conf}" --server-listen-local-only'


def check_chip(client: Client, target: Target) -> None:
    """Refuse a switch whose fixed tables are those of another chip."""
    prefixes = {name.partition(".")[0] for name in client.schema.tables}
    for chip in TARGETS.values():
        if chip != target and table_prefix(chip) in prefixes:
            raise Netsm4Error(
                f"the switch at {client.address} is a {chip.label}, not a {target.label}; "
                f'give it target = "{chip.name}" in the testbed file'
            )


def check_stages(client: Client, target: Target) -> None:
    """Refuse a part with fewer stages than our programs are compiled for, such as Tofino 2M."""
    table = f"{table_prefix(target)}.dev.device_configuration"
    for entry in client.get([Entry(table, {}, None)]) if table in client.schema else ():
        if (stages := entry.data.get("num_stages")) and stages < target.stages:
            raise Netsm4Error(
                f"the switch at {client.address} has {stages} pipeline stages, but our programs "
                f"for {target.label} are compiled for the parts that have {target.stages}"
            )


def check_version(client: Client) -> None:
    """Refuse an old SDE. BF Runtime does not give the version, but its tables' names show it."""
    if any(name.startswith("$PKTGEN") for name in client.schema.tables):
        raise Netsm4Error(
            f"the switch at {client.address} runs SDE 9.6 or older, which names the packet "
            f"generator's tables and fields differently; install SDE {LEAST_SDE} or later"
        )
