// A small router with one table of every kind, for the tests of this folder.

#include <core.p4>
#include <tna.p4>

header ethernet_h {
    bit<48> dst;
    bit<48> src;
    bit<16> kind;
}

struct headers_t { ethernet_h ethernet; }
struct empty_t {}

parser IngressParser(packet_in pkt, out headers_t hdr, out empty_t md,
                     out ingress_intrinsic_metadata_t ig_intr_md) {
    state start {
        pkt.extract(ig_intr_md);
        pkt.advance(PORT_METADATA_SIZE);
        pkt.extract(hdr.ethernet);
        transition accept;
    }
}

control Ingress(inout headers_t hdr, inout empty_t md,
                in    ingress_intrinsic_metadata_t ig_intr_md,
                in    ingress_intrinsic_metadata_from_parser_t ig_prsr_md,
                inout ingress_intrinsic_metadata_for_deparser_t ig_dprsr_md,
                inout ingress_intrinsic_metadata_for_tm_t ig_tm_md) {
    Counter<bit<64>, bit<9>>(512, CounterType_t.PACKETS) sent;
    Register<bit<32>, bit<1>>(2) seen;
    RegisterAction<bit<32>, bit<1>, bit<32>>(seen) see = {
        void apply(inout bit<32> value) { value = value + 1; }
    };

    action send(PortId_t port) {
        ig_tm_md.ucast_egress_port = port;
        ig_tm_md.bypass_egress = 1;
        sent.count(port);
    }
    action mark(bit<48> src) { hdr.ethernet.src = src; }

    table by_port {
        key = { ig_intr_md.ingress_port : exact; }
        actions = { send; NoAction; }
        size = 4;
    }
    table by_prefix {
        key = { hdr.ethernet.dst : lpm; }
        actions = { mark; NoAction; }
        size = 4096;
    }
    table by_rule {
        key = {
            hdr.ethernet.dst  : ternary;
            hdr.ethernet.kind : range;
        }
        actions = { mark; NoAction; }
        size = 16;
    }

    apply {
        by_port.apply();
        by_prefix.apply();
        by_rule.apply();
        see.execute(0);
    }
}

control IngressDeparser(packet_out pkt, inout headers_t hdr, in empty_t md,
                        in ingress_intrinsic_metadata_for_deparser_t ig_dprsr_md) {
    apply { pkt.emit(hdr); }
}

parser EgressParser(packet_in pkt, out empty_t hdr, out empty_t md,
                    out egress_intrinsic_metadata_t eg_intr_md) {
    state start {
        pkt.extract(eg_intr_md);
        transition accept;
    }
}

control Egress(inout empty_t hdr, inout empty_t md,
               in    egress_intrinsic_metadata_t eg_intr_md,
               in    egress_intrinsic_metadata_from_parser_t eg_prsr_md,
               inout egress_intrinsic_metadata_for_deparser_t eg_dprsr_md,
               inout egress_intrinsic_metadata_for_output_port_t eg_oport_md) {
    apply {}
}

control EgressDeparser(packet_out pkt, inout empty_t hdr, in empty_t md,
                       in egress_intrinsic_metadata_for_deparser_t eg_dprsr_md) {
    apply {}
}

Pipeline(IngressParser(), Ingress(), IngressDeparser(),
         EgressParser(), Egress(), EgressDeparser()) pipe;

Switch(pipe) main;
