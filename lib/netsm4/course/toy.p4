// This is the rest of a Tofino program, around the header toy_h and the control Toy of notebook 02.
#include <core.p4>
#include <tna.p4>

struct headers_t { toy_h toy; }
struct nothing_t {}

parser IngressParser(packet_in pkt,
                     out headers_t hdr,
                     out nothing_t md,
                     out ingress_intrinsic_metadata_t ig_intr_md) {
    state start {
        pkt.extract(ig_intr_md);
        pkt.advance(PORT_METADATA_SIZE);
        pkt.extract(hdr.toy);
        transition accept;
    }
}

control Ingress(inout headers_t hdr,
                inout nothing_t md,
                in    ingress_intrinsic_metadata_t ig_intr_md,
                in    ingress_intrinsic_metadata_from_parser_t ig_prsr_md,
                inout ingress_intrinsic_metadata_for_deparser_t ig_dprsr_md,
                inout ingress_intrinsic_metadata_for_tm_t ig_tm_md) {
    Toy() toy;
    apply {
        toy.apply(hdr.toy, ig_tm_md.ucast_egress_port);
        ig_tm_md.bypass_egress = 1;
    }
}

control IngressDeparser(packet_out pkt,
                        inout headers_t hdr,
                        in    nothing_t md,
                        in    ingress_intrinsic_metadata_for_deparser_t ig_dprsr_md) {
    apply { pkt.emit(hdr); }
}

// Every packet bypasses egress, but a program must have one.
parser EgressParser(packet_in pkt,
                    out nothing_t hdr,
                    out nothing_t md,
                    out egress_intrinsic_metadata_t eg_intr_md) {
    state start {
        pkt.extract(eg_intr_md);
        transition accept;
    }
}

control Egress(inout nothing_t hdr,
               inout nothing_t md,
               in    egress_intrinsic_metadata_t eg_intr_md,
               in    egress_intrinsic_metadata_from_parser_t eg_prsr_md,
               inout egress_intrinsic_metadata_for_deparser_t eg_dprsr_md,
               inout egress_intrinsic_metadata_for_output_port_t eg_oport_md) {
    apply {}
}

control EgressDeparser(packet_out pkt,
                       inout nothing_t hdr,
                       in    nothing_t md,
                       in    egress_intrinsic_metadata_for_deparser_t eg_dprsr_md) {
    apply {}
}

Pipeline(IngressParser(), Ingress(), IngressDeparser(),
         EgressParser(), Egress(), EgressDeparser()) pipe;

Switch(pipe) main;
