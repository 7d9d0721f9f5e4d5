"""The one family of errors that a user can cause."""


class Netsm4Error(Exception):
    """One line that names the file, the value and the mend. It never holds a key."""
