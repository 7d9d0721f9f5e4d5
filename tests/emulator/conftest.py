"""A small TNA program with holes, for each test to fill."""

from string import Template

import pytest

from netsm4.emulator.switch import Switch

PROGRAM = Template("""\
#include <core.p4>
#include <tna.p4>
$top
header data_h { $fields }
struct headers_t { data_h d; $headers }
struct metadata_t { $metadata }

parser Parser(packet_in pkt, out headers_t hdr, out metadata_t md,
              out ingress_intrinsic_metadata_t ig) {
    $parser_locals
    state start {
        pkt.extract(ig);
        $start
    }
    state data {
        pkt.extract(hdr.d);
        $parse
    }
    $states
}
control Ingress(inout headers_t hdr, inout metadata_t md, in ingress_intrinsic_metadata_t ig,
                in ingress_intrinsic_metadata_from_parser_t prsr,
                inout ingress_intrinsic_metadata_for_deparser_t dprsr,
                inout ingress_intrinsic_metadata_for_tm_t tm) {
    $declare
    apply {
        tm.ucast_egress_port = PORT_METADATA_SIZE == 64 ? 9w1 : 9w9;
        $apply
    }
}
control Deparser(packet_out pkt, inout headers_t hdr, in metadata_t md,
                 in ingress_intrinsic_metadata_for_deparser_t dprsr) {
    $deparser_locals
    apply { $deparse pkt.emit(hdr); }
}
parser EgressParser(packet_in pkt, out headers_t hdr, out metadata_t md,
                    out egress_intrinsic_metadata_t eg) {
    state start { pkt.extract(eg); pkt.extract(hdr.d); transition accept; }
}
control Egress(inout headers_t hdr, inout metadata_t md, in egress_intrinsic_metadata_t eg,
               in egress_intrinsic_metadata_from_parser_t prsr,
               inout egress_intrinsic_metadata_for_deparser_t dprsr) {
    apply { $egress }
}
control EgressDeparser(packet_out pkt, inout headers_t hdr, in metadata_t md) {
    apply { pkt.emit(hdr); }
}
Pipeline(Parser(), Ingress(), Deparser(), EgressParser(), Egress(), EgressDeparser()) pipe;
Switch(pipe) main;
""")
DEFAULTS = {
    **dict.fromkeys(PROGRAM.get_identifiers(), ""),
    "fields": "bit<8> a; bit<8> b; bit<8> c; bit<8> d;",
    "start": "pkt.advance(PORT_METADATA_SIZE); transition data;",
    "parse": "transition accept;",
}


@pytest.fixture(scope="session")
def source():
    return lambda **holes: PROGRAM.substitute(DEFAULTS | holes)


@pytest.fixture(scope="session")
def build(source):
    """A switch that sends all to port 1, or 9 on Tofino 2. `hdr.d` is the bytes a, b, c and d."""
    return lambda target=None, **holes: Switch(source(**holes), "test", seed=1, target=target)


@pytest.fixture(scope="session")
def through():
    """The first bytes of what each frame becomes, or None if it is dropped.

    The frames go all at once and then one by one, which must agree.
    """

    def run(switch, frames, size=4, port=0):
        def send(some):
            outcome = switch.send(port, [bytes(frame) for frame in some])
            left = {each.packet: list(each.frame[:size]) for each in outcome.departures}
            return [left.get(packet) for packet in sorted([*left, *outcome.dropped])]

        together = send(frames)
        assert together == [send([frame])[0] for frame in frames]
        return together

    return run
