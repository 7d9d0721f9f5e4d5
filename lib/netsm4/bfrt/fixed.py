"""Tofino 1's fixed tables by the driver's names, and how it numbers ports."""

PORT = "$PORT"
GENERATOR_PORT = "tf1.pktgen.port_cfg"
APP = "tf1.pktgen.app_cfg"
BUFFER = "tf1.pktgen.pkt_buffer"

PIPES = 4
PORTS_PER_PIPE = 128
INTERNAL_PORT = 68  # within its pipe: it recirculates, and generated packets enter by it
GENERATOR_HEADER_BYTES = 6
