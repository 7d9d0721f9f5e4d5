"""From ports, loops and frames to throughput and latency."""
