"""Bring the entries that release 1 wrote for sm4-esp up to date with today's P4."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from netsm4.bfrt.entries import Entry
from netsm4.ciphers import sm4
from netsm4.errors import Netsm4Error
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, default_site
from netsm4.programs.common.wire import Mode, Verdict
from netsm4.programs.framings.esp import Esp, layout
from netsm4.programs.framings.esp.associations import Direction

_LOOP_PORT = "Ingress.admission.loop_port"  # Only the old P4 has this table.
_RELEASE_TIME = "Egress.ordering.release_time"
_FIRST_KEYS = "Ingress.ccm.opening.first_keys"
_SPI = "Ingress.admission.spi"


def migrated(program: Program, entries: Sequence[Entry]) -> Sequence[Entry]:
    """Return entries for today's P4 with the same keys, tunnels, routes and order.

    Entries that are not old ones of sm4-esp are returned as they are.
    """
    if not isinstance(program.framing, Esp) or all(e.table != _LOOP_PORT for e in entries):
        return entries
    ordered = any(entry.action == "Egress.ordering.stay" for entry in entries)
    made = program.fixed_entries(replace(default_site(program.target), ordered=ordered))
    try:
        made += [new for key in _keys(entries) for new in program.cipher.key_entries(program, key)]
        replaced = {entry.table for entry in made} | {_RELEASE_TIME}
        spis = {e.data["tunnel"]: e.key["spi"] for e in entries if e.table == _SPI}
        kept = [entry for entry in entries if entry.table not in replaced]
        return made + [new for entry in kept for new in _updated(entry, spis)]
    except (KeyError, TypeError, ValueError, OverflowError):
        raise Netsm4Error(
            "these entries are for the sm4-esp of release 1, and have been edited, so they cannot "
            "be converted; give the .p4 file that was generated with them, or generate them again"
        ) from None


def _keys(entries: Sequence[Any]) -> Iterator[Key]:
    """Recover each key from its first three round keys, the first folded one, and the salt."""

    def by_name(table: str, passes: int) -> dict[tuple[int, ...], Any]:
        return {
            tuple(entry.key[f"hdr.enc.{part}"] for part in ("tunnel", "epoch", "mode")): entry.data
            for entry in entries
            if entry.table == table and entry.key["hdr.enc.pass"] == passes
        }

    folded = by_name("Egress.round0.round_key", 1)
    for (tunnel, epoch, mode), first in by_name(_FIRST_KEYS, 0).items():
        rk0, rk1, rk2 = first["rk0"], first["rk1"], first["rk2"]
        rk3 = folded[tunnel, epoch, mode]["k"] ^ rk0 ^ rk1 ^ rk2
        salt = (first["ctr0"] ^ rk0).to_bytes(4)[1:]
        yield Key(sm4.key_from([rk0, rk1, rk2, rk3]) + salt, tunnel, epoch, (Mode(mode),))


def _updated(entry: Any, spis: dict[Any, Any]) -> Iterator[Entry]:
    """Give an old direction its one association, and drop what has moved into that."""
    if entry.table == _LOOP_PORT:
        tunnel = entry.key["hdr.enc.tunnel"]
        mode = Mode.ENCRYPT if entry.key["md.verdict"] == Verdict.ENCRYPT else Mode.DECRYPT
        way = Direction(tunnel, mode, (tunnel,), (entry.data["port"],), None)
        yield from way.entries(spis.get(tunnel, 0))
    elif entry.table == _SPI:
        yield replace(entry, key={"spi": entry.key["spi"] % (1 << layout.SPI_SHIFT)})
    elif entry.table == "Ingress.replay.receiver":
        yield replace(entry, data={"fingerprint": entry.data["fingerprint"]})
    else:
        yield entry
