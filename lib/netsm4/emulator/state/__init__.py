"""What outlives a packet: tables, counters and registers, as the controller sees them."""
