"""`python -m netsm4`, the same as the `netsm4` command."""

from netsm4.cli.main import main

main()
