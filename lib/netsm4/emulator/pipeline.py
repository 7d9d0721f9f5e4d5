"""One pass of a batch: ingress, the traffic manager's choice, and egress."""

from collections import deque
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from netsm4.emulator import copies
from netsm4.emulator.batch import (
    LOOP_BYTES,
    LOOP_FRAME_BYTES,
    PACKET,
    PASSES,
    PORT,
    RESUBMITS,
    Batch,
)
from netsm4.emulator.chips import PORT_NUMBERS, PORTS_IN_PIPE, PORTS_PER_PIPE
from netsm4.emulator.columns import Column, groups, ones, settle, slice_bits, spread
from netsm4.emulator.copies import NO_UNICAST, Queued
from netsm4.emulator.frames import FCS_BYTES, MIN_FRAME_BYTES, WIRE_OVERHEAD_BYTES, Frames
from netsm4.emulator.gress import Fields, Recording, column_of, intrinsic_fields, process
from netsm4.emulator.layout import Layout
from netsm4.emulator.outcome import Departure, Digest, Outcome, Pass
from netsm4.emulator.phv import RESUBMIT, RESUBMIT_DATA, Effects
from netsm4.emulator.state.port_counts import RECEIVED, SENT, PortCounts
from netsm4.emulator.state.replication import Replication
from netsm4.emulator.translate.cells import OutOfOrder
from netsm4.emulator.translate.program import Program
from netsm4.errors import Netsm4Error

MAX_MIRROR_DEPTH = 64  # copies of copies, in one pass
MAX_COPIES = 1 << 20  # in one pass of one batch, and in flight

_FATES = [
    "sent",
    "looped",
    "resubmitted",
    "replicated",
    "parser error",
    "drop_ctl in ingress",
    "second resubmit",
    "no egress port",
    "drop_ctl in egress",
]
_SENT, _LOOPED, _RESUBMITTED, _REPLICATED, _PARSER, _INGRESS, _TWICE, _NO_PORT, _EGRESS = range(9)


@dataclass(frozen=True)
class _Ending:
    """How the pass ends for a batch's packets, or for copies of those in `lanes`."""

    lanes: np.ndarray | None
    fates: np.ndarray
    ports: np.ndarray
    frames: Frames
    recording: Recording | None
    resubmit_data: Column = 0


@dataclass
class Pipeline:
    program: Program
    random: np.random.Generator
    replication: Replication
    counts: PortCounts = field(default_factory=PortCounts)
    loops: np.ndarray = field(default_factory=lambda: np.zeros(PORT_NUMBERS, bool))  # by port

    def run(self, batch: Batch, outcome: Outcome) -> list[Batch]:
        """Add to `outcome` what leaves or is dropped, and give what comes round again."""
        effects = Effects(self.random, self.program.clock.now_ns, alone=len(batch) == 1)
        try:
            endings, digests = self._pass(batch, effects)
        except (OutOfOrder, RecursionError):  # A packet alone needs no order, and less stack.
            if effects.alone:
                raise Netsm4Error("the P4 program nests too deeply to run; flatten it") from None
            for undo in reversed(effects.undo):
                undo()
            halves = np.array_split(np.arange(len(batch)), 2)
            return [each for half in halves for each in self.run(batch.take(half), outcome)]
        for commit in effects.commits:
            commit()
        if batch.resubmit_data is None:
            self.counts.note(RECEIVED, batch.facts[PORT], batch.frames)
        outcome.digests.extend(digests)
        return [each for ending in endings for each in self._deliver(batch, ending, outcome)]

    def _deliver(self, batch: Batch, ending: _Ending, outcome: Outcome) -> list[Batch]:
        fates, again = ending.fates + (self.loops[ending.ports] & (ending.fates == _SENT)), []
        if ending.recording:
            outcome.trace.append(_traced(batch, fates[0], ending, ending.recording))
        everyone = batch.facts if ending.lanes is None else batch.facts[:, ending.lanes]
        parts = groups(fates.view(np.uint64))
        for fate, picked in parts:
            lanes = np.arange(len(fates)) if picked is None else picked
            facts = everyone.take(lanes, axis=1)
            if fate <= _LOOPED:
                facts[PORT], frames = ending.ports[lanes], ending.frames.take(lanes)
                self.counts.note(SENT, facts[PORT], frames)
                if fate == _SENT:
                    outcome.departures.extend(_departures(facts, frames))
                else:
                    again.append(_looped(facts, frames, batch.traced))
            elif fate == _RESUBMITTED:
                facts[RESUBMITS] += 1
                data = spread(ending.resubmit_data, RESUBMIT_DATA.width, len(fates))[lanes]
                again.append(Batch(facts, batch.frames.take(lanes), batch.traced, data))
            elif fate != _REPLICATED:
                outcome.causes[_FATES[fate]] += len(lanes)
        if parts[-1][0] > _REPLICATED:
            outcome.dropped.extend(everyone[PACKET, fates > _REPLICATED].tolist())
        return again

    def _pass(self, batch: Batch, effects: Effects) -> tuple[list[_Ending], list[Digest]]:
        ingress, size = self.program.ingress, len(batch)
        port, again = column_of(batch.facts[PORT]), batch.resubmit_data is not None
        recording, now = Recording() if batch.traced else None, effects.time_ns & ones(48)
        metadata = [
            intrinsic_fields(
                ingress, resubmit_flag=int(again), ingress_port=port, ingress_mac_tstamp=now
            ),
            self._resubmit_data(batch) if again else self._port_metadata(port),
        ]
        phv, frames, lost = process(ingress, batch.frames, port, metadata, effects, recording)

        chosen = ingress.metadata["ucast_egress_port"]
        target, dropped = chosen.read(phv), ingress.metadata["drop_ctl"].read(phv) & NO_UNICAST
        fates = np.zeros(size, np.int64)
        for fate, condition in (  # Each overrides those before it.
            (_NO_PORT, (phv[chosen.written] == 0) | (target % PORTS_PER_PIPE >= PORTS_IN_PIPE)),
            (_TWICE if again else _RESUBMITTED, phv[RESUBMIT] == 1),
            (_INGRESS, dropped == 1),
            (_PARSER, lost == 1),
        ):
            if condition is not False:
                fates[condition] = fate
        ports, everyone = spread(target, 64, size).view(np.int64), np.arange(size)

        kept, lengths = (phv[RESUBMIT] & (dropped ^ 1) | lost) ^ 1, batch.frames.lengths
        extra = list(copies.multicast(ingress, phv, kept, frames, lengths, self.replication))
        for queued in extra:
            fates[queued.lanes[fates[queued.lanes] == _NO_PORT]] = _REPLICATED
        extra += copies.mirrored(
            ingress, phv, kept, everyone, batch.frames, frames, self.replication
        )
        waiting = deque((each, recording and recording.copy(), 0) for each in extra)

        through = fates | spread(ingress.metadata["bypass_egress"].read(phv), 64, 1).view(np.int64)
        lanes = (through == 0).nonzero()[0]
        if len(lanes):
            queued = Queued(lanes, ports[lanes], frames.take(lanes), lengths[lanes])
            done, mirrors = self._egress(queued, effects, recording)
            waiting += ((each, recording and Recording(), 1) for each in mirrors)
            fates[lanes] = done.fates
            others = through.nonzero()[0]
            bypassed = [(others, frames.take(others))] if len(others) else []
            frames = Frames.gathered(size, [(lanes, done.frames), *bypassed])
        own = _Ending(None, fates, ports, frames, recording, phv[RESUBMIT_DATA])
        digests = copies.digests(ingress, phv, kept, batch.facts[PACKET])
        return [own, *self._copies(waiting, effects)], digests

    def _copies(self, waiting: deque, effects: Effects) -> list[_Ending]:
        """Take copies through egress, and then the copies that egress mirrors of them."""
        endings, count = [], 0
        while waiting:
            queued, recording, depth = waiting.popleft()
            count += len(queued.lanes)
            if depth > MAX_MIRROR_DEPTH or count > (
                MAX_COPIES >> 6 if effects.alone else MAX_COPIES
            ):
                raise Netsm4Error(
                    "egress keeps mirroring its own copies; check the P4's mirror_type"
                )
            singles = map(queued.one, range(len(queued.lanes))) if effects.alone else [queued]
            for some in singles:
                ending, mirrors = self._egress(some, effects, recording and recording.copy())
                endings.append(ending)
                waiting += ((each, recording and Recording(), depth + 1) for each in mirrors)
        return endings

    def _egress(
        self, queued: Queued, effects: Effects, recording: Recording | None
    ) -> tuple[_Ending, list[Queued]]:
        egress, lanes, frames = self.program.egress, queued.lanes, queued.frames
        fates = np.zeros(len(lanes), np.int64)
        if queued.bypass:
            return _Ending(lanes, fates, queued.ports, frames, recording), []
        port = column_of(queued.ports)
        rid, first = (0, 0) if queued.rids is None else map(column_of, queued.rids)
        metadata = intrinsic_fields(
            egress,
            egress_port=port,
            pkt_length=column_of(queued.lengths) & ones(16),
            egress_rid=rid,
            egress_rid_first=first,
        )
        phv, out, _ = process(egress, frames, port, [metadata], effects, recording)
        dropped = egress.metadata["drop_ctl"].read(phv) & NO_UNICAST == 1
        if dropped is not False:
            fates[dropped] = _EGRESS
        mirrors = copies.mirrored(egress, phv, 1, lanes, frames, out, self.replication)
        return _Ending(lanes, fates, queued.ports, out, recording), list(mirrors)

    @cached_property
    def _metadata_layouts(self) -> tuple[Layout, Layout]:
        """Of the port metadata, and of the data that a resubmit puts in its place."""
        bits = self.program.chip.widths["PORT_METADATA_SIZE"]
        widths = list(self.program.port_metadata.actions[0].parameters.values())
        return Layout(widths + [bits - sum(widths)] * (sum(widths) < bits)), Layout([bits])

    def _port_metadata(self, port: Column) -> Fields:
        index, layout = self.program.port_metadata.index, self._metadata_layouts[0]
        rows = index.lookup.rows([port])
        data = index.row(rows).data if isinstance(rows, int) else [c[rows] for c in index.data[0]]
        return layout, [*data, 0]

    def _resubmit_data(self, batch: Batch) -> Fields:
        layout, whole = self._metadata_layouts[1], RESUBMIT_DATA.width
        (bits,) = layout.widths
        return layout, [slice_bits(settle(batch.resubmit_data), whole, whole - bits, bits)]


def _looped(facts: np.ndarray, frames: Frames, traced: bool) -> Batch:
    sizes = frames.lengths - FCS_BYTES
    facts[PASSES] += 1
    facts[LOOP_FRAME_BYTES] = np.maximum(facts[LOOP_FRAME_BYTES], sizes)
    facts[LOOP_BYTES] += np.maximum(sizes, MIN_FRAME_BYTES) + WIRE_OVERHEAD_BYTES
    return Batch(facts, frames, traced)


def _departures(facts: np.ndarray, frames: Frames) -> list[Departure]:
    packets, ports, *counts = facts.tolist()
    return list(map(Departure, packets, ports, frames.to_bytes(), *counts))


def _traced(batch: Batch, fate: int, ending: _Ending, recording: Recording) -> Pass:
    leaves = fate in (_SENT, _LOOPED)
    return Pass(
        packet=batch.facts.item(PACKET, 0),
        number=batch.facts.item(PASSES, 0),
        port=batch.facts.item(PORT, 0),
        resubmitted=batch.resubmit_data is not None,
        frame_in=batch.frames.to_bytes()[0],
        frame_out=ending.frames.to_bytes()[0] if leaves else None,
        egress_port=ending.ports.item(0) if leaves else None,
        fate=_FATES[fate] if fate <= _REPLICATED else f"dropped: {_FATES[fate]}",
        parsed=recording.parsed,
        headers=recording.headers,
        steps=recording.steps,
        states=recording.states,
    )
