"""BF Runtime: its messages, table schemas and entries."""
