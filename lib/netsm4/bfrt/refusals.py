"""Why a switch refuses a write. Each reason has its own gRPC status code."""

from netsm4.errors import Netsm4Error


class EntryExists(Netsm4Error):
    """The table already holds an entry with this key."""


class EntryMissing(Netsm4Error):
    """There is no such entry, or no such table."""


class TableFull(Netsm4Error):
    """The table has no room for another entry."""


class NotSupported(Netsm4Error):
    """The table or the switch does not offer this operation."""
