"""The sentences that the captions of several sections share."""

ONE_PORT = """The highest rate of payload that the switch encrypts when one of its ports
recirculates (loops) the packets."""
LATENCY = "The mean time to encrypt a packet when one port recirculates (loops) the packets."
RESOURCES = """Each percentage is a share of one pipe of the chip. SRAM and TCAM hold tables, VLIW
holds instructions, and the PHV holds a packet's fields. Stages counts all the pipeline stages that
a build is given, and Cipher stages those that hold its rounds. Keys is the number of keys that the
build has room for. The verdicts count NET-SM4's PHV in containers, and that of other designs in
bits."""
HARDENED = """A hardened build adds to a paper's design what a real network needs, such as a policy,
key rotation and counters of drops."""
PIPES = """The model assumes that the chip has two pipes, each of which takes one packet per clock
cycle. No source confirms that limit."""
FLOWS = "The model assumes enough flows to keep every loop port busy."
INSIDE = "The model counts only the time inside the switch."
ON_TOFINO2 = "No published result validates the model on Tofino 2."
RDMA = """NET-SM4, as the paper describes it, drops RDMA's short packets, such as ACKs, so it cannot
carry this traffic. The model leaves out hosts and cables, and assumes many flows that need not stay
in order. With ordered mode on, as in the RDMA testbeds, every packet loops as long as the
longest."""
