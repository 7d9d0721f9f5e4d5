"""Drive one switch through a client: its entries, ports and keys."""
