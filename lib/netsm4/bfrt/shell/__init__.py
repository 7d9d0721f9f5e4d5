"""The object tree of the SDE's `bfrt_python` shell, over gRPC. docs/controllers.md describes it."""

import secrets

from netsm4.bfrt.session import Session
from netsm4.bfrt.shell.connection import Connection
from netsm4.bfrt.shell.tree import Root


def bfrt_shell(
    address: str = "127.0.0.1:50052", program: str | None = None, device: int = 0
) -> Root:
    """Connect to a switch, and return the object that the SDE's shell calls `bfrt`.

    The switch may be the software switch, Intel's model or a Tofino. Like the SDE's shell, this
    one takes no lock, so it works beside another controller. Only a callback needs the lock.
    """
    # The driver gives each client id one session, which two controllers must not share.
    client_id = 1 << 16 | secrets.randbits(16)
    return Root(Connection(Session(address, program, client_id, device, bind=False)))
