"""Work out `entry_mod_inc`, which adds members to a multicast group's lists or takes them out."""

from dataclasses import replace

from netsm4.bfrt.entries import Entry
from netsm4.bfrt.refusals import EntryExists, EntryMissing
from netsm4.emulator.state.replication import GROUP_LISTS
from netsm4.errors import Netsm4Error


def incremented(held: Entry, change: Entry, removing: bool) -> Entry:
    """Return the entry that is held, with the members that `change` lists added or removed."""
    data = dict(held.data)
    for ids in GROUP_LISTS.keys() & data.keys():
        # A member of a group is an id and, at the same place in two more lists, its exclusion id.
        names = [name for name in (ids, *GROUP_LISTS[ids]) if name in data]
        members = {row[0]: row for row in zip(*(data[name] for name in names), strict=True)}
        given = [change.data.get(name, []) for name in names[: 1 if removing else None]]
        if len(set(map(len, given))) > 1:
            raise Netsm4Error(f"{' and '.join(names[1:])} must be as long as {ids}")
        for row in zip(*given, strict=True):
            if not removing and row[0] in members:
                raise EntryExists(f"{ids} of that entry has {row[0]} already")
            if not removing:
                members[row[0]] = row
            elif not members.pop(row[0], None):
                raise EntryMissing(f"{ids} of that entry does not have {row[0]}")
        data |= {name: [row[at] for row in members.values()] for at, name in enumerate(names)}
    return replace(held, data=data)
