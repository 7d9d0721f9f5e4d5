"""The attributes that a controller sets on a whole table, such as how it reports idle entries."""

from netsm4.bfrt.messages import Message, pb
from netsm4.bfrt.refusals import NotSupported
from netsm4.bfrt.schema import Table
from netsm4.emulator.chips import PIPES
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error

_NAMES = {  # of each attribute's message, and of the attribute in bfrt.json
    "idle_table": "IdleTimeout",
    "entry_scope": "EntryScope",
    "byte_count_adj": "MeterByteCountAdjust",
    "port_status_notify": "port_status_notif_cb",
    "intvl_ms": "poll_intvl_ms",
    "pre_device_config": "pre_device_config",
}
_ALL = pb.Mode(predef=pb.Mode.ALL)
_UNSET = {
    "entry_scope": pb.EntryScope(gress_scope=_ALL, pipe_scope=_ALL, prsr_scope=_ALL),
    "intvl_ms": pb.StatePullIntvl(intvl_val=2000),
}


class Attributes:
    """Each attribute as it was last set. It holds for every pipe."""

    def __init__(self, switch: Switch) -> None:
        self._switch = switch
        self._held: dict[tuple[str, str], Message] = {}

    def held(self, table: str, kind: str) -> Message:
        unset = _UNSET.get(kind, getattr(pb.TableAttribute(), kind))
        return self._held.get((table, kind), unset)

    def read(self, table: Table, asked: Message) -> Message:
        kind = _kind(table, asked)
        return pb.TableAttribute(table_id=table.id, **{kind: self.held(table.name, kind)})

    def write(self, table: Table, attribute: Message, pipe: int | None) -> None:
        kind = _kind(table, attribute)
        if pipe is not None and kind == "byte_count_adj":
            raise NotSupported(f"the software switch adjusts {table.name} in all pipes alike")
        value = type(getattr(attribute, kind))()
        if kind == "entry_scope":  # A scope that is left out is every gress, pipe or parser.
            value.CopyFrom(_UNSET[kind])
        value.MergeFrom(getattr(attribute, kind))
        if kind == "entry_scope":
            self._switch.set_scopes(table.name, _pipe_scopes(table, value))
        elif kind == "idle_table" and value.idle_table_mode == value.IDLE_TABLE_POLL_MODE:
            value = pb.IdleTable(enable=value.enable)  # Polling has no intervals.
        elif kind == "byte_count_adj":
            self._switch.adjust_bytes(table.name, value.byte_count_adjust)
        elif kind == "pre_device_config" and value.HasField("pre_global_rid"):
            if value.pre_global_rid.global_rid >> 16:
                raise Netsm4Error("the global RID has 16 bits")
            self._switch.set_global_rid(value.pre_global_rid.global_rid)
        self._held[table.name, kind] = value


def _kind(table: Table, attribute: Message) -> str:
    """Return which attribute a TableAttribute holds, and refuse one that the table lacks."""
    kind = attribute.WhichOneof("attribute")
    if _NAMES.get(kind) not in table.attributes:
        known = ", ".join(name for name in _NAMES.values() if name in table.attributes) or "none"
        raise NotSupported(f"the software switch has these attributes for {table.name}: {known}")
    return kind


def _pipe_scopes(table: Table, scope: Message) -> list[list[int]]:
    """List the groups of pipes that an EntryScope asks for. It is empty if all pipes are alike."""
    if any(mode.predef or mode.user_defined for mode in (scope.gress_scope, scope.prsr_scope)):
        raise NotSupported(f"the software switch cannot divide {table.name} by gress or by parser")
    if not scope.pipe_scope.HasField("user_defined"):
        return [[pipe] for pipe in range(PIPES)] if scope.pipe_scope.predef else []
    # Each byte is one scope, with a bit for each of its pipes.
    masks = filter(None, scope.pipe_scope.user_defined.to_bytes(8, "little"))
    scopes = [[pipe for pipe in range(8) if mask >> pipe & 1] for mask in masks]
    pipes = [pipe for each in scopes for pipe in each]
    if not pipes or max(pipes) >= PIPES or len(set(pipes)) < len(pipes):
        raise Netsm4Error(f"the scopes of {table.name} must name pipes 0 to {PIPES - 1}, each once")
    return scopes
