// A learning switch with the kinds of table that lab scripts drive. tour.py visits them all.

#include <core.p4>
#include <tna.p4>

header ethernet_h {
    bit<48> dst_addr;
    bit<48> src_addr;
    bit<16> ether_type;
}

header tag_h {
    bit<32> dst_addr;
    bit<16> port;
}

struct headers_t {
    ethernet_h ethernet;
    tag_h      tag;
}

struct port_facts_t { bit<12> vlan; }
struct metadata_t { port_facts_t facts; }
struct empty_t {}

struct learned_t {
    bit<48> src_addr;
    bit<16> ether_type;
}

parser IngressParser(packet_in pkt, out headers_t hdr, out metadata_t md,
                     out ingress_intrinsic_metadata_t ig_intr_md) {
    state start {
        pkt.extract(ig_intr_md);
        md.facts = port_metadata_unpack<port_facts_t>(pkt);
        pkt.extract(hdr.ethernet);
        pkt.extract(hdr.tag);
        transition accept;
    }
}

control Ingress(inout headers_t hdr, inout metadata_t md,
                in    ingress_intrinsic_metadata_t ig_intr_md,
                in    ingress_intrinsic_metadata_from_parser_t ig_prsr_md,
                inout ingress_intrinsic_metadata_for_deparser_t ig_dprsr_md,
                inout ingress_intrinsic_metadata_for_tm_t ig_tm_md) {
    DirectCounter<bit<32>>(CounterType_t.PACKETS_AND_BYTES) hits;
    Counter<bit<32>, bit<2>>(4, CounterType_t.PACKETS) sent;
    Register<bit<32>, bit<1>>(2, 5) seen;
    RegisterAction<bit<32>, bit<1>, bit<32>>(seen) see = {
        void apply(inout bit<32> value) { value = value + 1; }
    };
    ActionProfile(16) marks;

    action learn() { ig_dprsr_md.digest_type = 1; }
    action send(PortId_t port, bit<2> slot) {
        ig_tm_md.ucast_egress_port = port;
        sent.count(slot);
    }
    action flood(MulticastGroupId_t group) { ig_tm_md.mcast_grp_a = group; }
    action redirect(PortId_t port) {
        ig_tm_md.ucast_egress_port = port;
        hits.count();
    }
    action deny() {
        ig_dprsr_md.drop_ctl = 1;
        hits.count();
    }
    action mark(bit<16> ether_type) { hdr.ethernet.ether_type = ether_type; }

    table sources {
        key = { hdr.ethernet.src_addr : exact; }
        actions = { NoAction; @defaultonly learn; }
        const default_action = learn();
        idle_timeout = true;
        size = 64;
    }
    table routes {
        key = { hdr.tag.dst_addr : lpm; }
        actions = { send; flood; NoAction; }
        size = 512;
    }
    table rules {
        key = {
            hdr.ethernet.dst_addr : ternary;
            hdr.tag.dst_addr      : ternary;
            hdr.tag.port          : range;
        }
        actions = { redirect; deny; @defaultonly NoAction; }
        const default_action = NoAction();
        counters = hits;
        size = 512;
    }
    table vlans {
        key = { md.facts.vlan : exact; }
        actions = { mark; NoAction; }
        implementation = marks;
        size = 16;
    }

    apply {
        sources.apply();
        routes.apply();
        rules.apply();
        vlans.apply();
        see.execute(0);
    }
}

control IngressDeparser(packet_out pkt, inout headers_t hdr, in metadata_t md,
                        in ingress_intrinsic_metadata_for_deparser_t ig_dprsr_md) {
    Digest<learned_t>() learned;

    apply {
        if (ig_dprsr_md.digest_type == 1) {
            learned.pack({hdr.ethernet.src_addr, hdr.ethernet.ether_type});
        }
        pkt.emit(hdr);
    }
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
