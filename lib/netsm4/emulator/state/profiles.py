"""Action profiles and selectors, and the tables whose entries point into them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from netsm4.bfrt.entries import Entry
from netsm4.bfrt.refusals import EntryMissing, NotSupported
from netsm4.emulator.state import images
from netsm4.emulator.state.records import Records
from netsm4.emulator.state.tables import ActionSpec, Identity, KeyField, Row, Table
from netsm4.errors import Netsm4Error

MEMBER, GROUP = "$ACTION_MEMBER_ID", "$SELECTOR_GROUP_ID"
STATUS, MAX_GROUP_SIZE, OFFSET = "$ACTION_MEMBER_STATUS", "$MAX_GROUP_SIZE", "$ADT_OFFSET"
_POINTERS = {-1: MEMBER, -2: GROUP}  # what a Row's action is when its one datum is such an id


class Profile(Table):
    """The members: each is an action with its data. The first table to use it gives the actions."""

    _OWN = (*Table._OWN, "tables", "uses")

    def __init__(self, state: Any, name: str, size: int, actions: Sequence[ActionSpec]) -> None:
        key = [KeyField(MEMBER, 32, "exact")]
        self.tables: list[Table] = []
        self.uses: Counter[int] = Counter()
        super().__init__(state, name, key, actions, size, Row(0, ()), kind="Action")

    def member(self, number: int) -> Row:
        if ((number,), None) not in self.rows:
            raise EntryMissing(f"{self.name} has no member {number}; add it first")
        return self.rows[(number,), None]

    def changed(self) -> None:
        for table in self.tables:
            table.changed()

    def add(self, entry: Entry) -> None:
        if not entry.key:
            raise NotSupported(f"{self.name} has no default entry")
        super().add(entry)

    def clear(self) -> None:
        _check_unused(self.name, self.uses, *self.uses)
        super().clear()

    def default(self) -> None:
        return None

    def _remove(self, identity: Identity) -> None:
        _check_unused(self.name, self.uses, identity[0][0])
        super()._remove(identity)


class Selector(Records):
    """Groups of a profile's members, each of which may be active or not."""

    kind = "Selector"

    def __init__(self, name: str, size: int, profile: Profile, group_size: int) -> None:
        super().__init__(
            name, size, {MEMBER: [], STATUS: [], MAX_GROUP_SIZE: group_size, OFFSET: 0}
        )
        self.profile = profile
        self.uses: Counter[int] = Counter()

    def active(self, group: int) -> list[int]:
        data = self.held(group)
        return [member for member, on in zip(data[MEMBER], data[STATUS], strict=True) if on]

    def clear(self) -> None:
        _check_unused(self.name, self.uses, *self.uses)
        super().clear()

    def _replace(self, number: int, old: Any, new: Any) -> None:
        if new is None:
            _check_unused(self.name, self.uses, number)
        else:
            if len(new[MEMBER]) != len(new[STATUS]):
                raise Netsm4Error(f"a group of {self.name} needs one {STATUS} for each member")
            if not len(new[MEMBER]) <= new[MAX_GROUP_SIZE] <= self.defaults[MAX_GROUP_SIZE]:
                raise Netsm4Error(
                    f"a group of {self.name} has at most {MAX_GROUP_SIZE} members, "
                    f"and that is at most {self.defaults[MAX_GROUP_SIZE]}"
                )
            if not new[MEMBER]:
                _check_unused(self.name, self.uses, number)
            for member in new[MEMBER]:
                self.profile.member(member)
            self.profile.uses.update(new[MEMBER])
        self.profile.uses.subtract(old[MEMBER] if old else [])
        self.profile.changed()


def _check_unused(name: str, uses: Counter, *numbers: object) -> None:
    for number in numbers:
        if uses[number]:
            raise Netsm4Error(f"entry {number} of {name} is in use; delete what points to it first")


class IndirectTable(Table):
    """An entry names a member of the profile, or a group of the selector.

    The last of `actions` does nothing: it is what a group with no active member runs.
    """

    _OWN = (*Table._OWN, "profile", "selector")

    def __init__(self, *arguments: Any, profile: Profile, selector: Selector | None) -> None:
        kind = "MatchAction_Indirect_Selector" if selector else "MatchAction_Indirect"
        super().__init__(*arguments, kind=kind)  # type: ignore[misc]
        self.profile, self.selector = profile, selector

    def divide(self, scopes: Sequence[Sequence[int]]) -> None:
        """Divide the table and, as the driver does, its profile with it."""
        if self.selector or len(self.profile.tables) > 1:
            raise NotSupported(
                f"{self.name} has a selector or shares its profile, so all pipes are alike"
            )
        self.profile.divide(scopes)  # It is empty only if this table is.
        super().divide(scopes)
        for part, profile in zip(self.parts, self.profile.parts, strict=True):
            vars(part)["profile"], vars(profile)["uses"] = profile, Counter()

    def modify(self, entry: Entry) -> None:
        """Change an entry. If no member or group is named, it keeps its own."""
        if entry.key and entry.data.keys().isdisjoint(_POINTERS.values()):
            pointer = self._described(self.rows[self._present(entry)])[1]
            entry = replace(entry, data={**pointer, **entry.data})
        super().modify(entry)

    def _row(self, entry: Entry, barred_scope: str) -> Row:
        given = [(action, name) for action, name in _POINTERS.items() if name in entry.data]
        if len(given) != 1:
            either = f" or a {GROUP}" * bool(self.selector)
            raise Netsm4Error(f"an entry of {self.name} needs an {MEMBER}{either}")
        ((action, name),) = given
        if name == MEMBER:
            self.profile.member(entry.data[name])
        elif self.selector and not self.selector.held(entry.data[name])[MEMBER]:
            raise Netsm4Error(f"group {entry.data[name]} of {self.selector.name} has no members")
        return Row(action, (entry.data[name],))

    def _described(self, row: Row) -> tuple[str | None, dict[str, Any]]:
        return None, {_POINTERS[row.action]: row.data[0]} if row.action in _POINTERS else {}

    def _replaced(self, old: Row | None, new: Row | None) -> None:
        for row, step in ((old, -1), (new, 1)):
            if row and row.action in _POINTERS:
                owner = self.profile if _POINTERS[row.action] == MEMBER else self.selector
                assert owner
                owner.uses[row.data[0]] += step
        self.changed()

    def _encoded(self, rows: Sequence[Row]) -> tuple[list[bytes], bytes]:
        """Put its member's action in each row, or else the place of its group's members."""
        members: list[Row] = []
        groups: dict[int, Row] = {}

        def member(number: int) -> Row:
            row = self.profile.member(number)
            return row._replace(action=self._numbers[self.profile.actions[row.action].name])

        def group(number: int) -> Row:
            if number not in groups and self.selector:
                active = [member(each) for each in self.selector.active(number)]
                groups[number] = Row(len(self.actions) - 1, ())
                if active:
                    groups[number] = Row(images.GROUP, (len(active) << 32 | len(members),))
                    members.extend(active)
            return groups[number]

        def resolved(row: Row) -> Row:
            if row.action not in _POINTERS:
                return row
            pointed = member if _POINTERS[row.action] == MEMBER else group
            return pointed(row.data[0])._replace(cell=row.cell)

        encoded, _ = super()._encoded([resolved(row) for row in rows])
        return encoded, b"".join([self._row_bytes(row, True) for row in members])
