"""A bfrt_python script for lab.p4 that prints what each command gives, in either shell.

Whoever runs it defines `bfrt`, `send(frame)`, which sends a frame into port 0 and returns the
frames that leave with their ports, and `wait(queue)`, which lets time pass until a callback has
put something into the queue, and returns that.
"""

# ruff: noqa: F821
import inspect
from ipaddress import ip_address
from queue import Queue

from netaddr import EUI, IPAddress

p4 = bfrt.lab.pipe
sources, routes, rules = p4.Ingress.sources, p4.Ingress.routes, p4.Ingress.rules


def step(title):
    print(f"\n=== {title}")


def attempt(command, *arguments, **named):
    try:
        print(command(*arguments, **named))
    except Exception as error:
        print(type(error).__name__, error.sts, error)


def frame(source, address, port=7):
    addresses = bytes.fromhex(f"020000000009 0200000000{source:02x} 88b5")
    return (addresses + ip_address(address).packed + port.to_bytes(2, "big")).ljust(60, b"\0")


def show_send(*fields):
    print([(port, out[12:14].hex()) for port, out in sorted(send(frame(*fields)))])


step("parameters")
for command in (
    routes.add_with_send,
    routes.set_default_with_flood,
    rules.add_with_redirect,
    rules.mod_with_deny,
    rules.entry_with_deny,
    rules.get,
    rules.delete,
    rules.dump,
    sources.add_with_NoAction,
    p4.Ingress.vlans.add,
    p4.Ingress.marks.add_with_mark,
    p4.Ingress.seen.mod,
    p4.Ingress.sent.add,
    p4.IngressParser.PORT_METADATA.add,
    bfrt.pre.node.add,
    bfrt.pre.mgid.mod_inc,
    bfrt.mirror.cfg.add_with_normal,
    bfrt.tf1.pktgen.app_cfg.mod_with_trigger_timer_one_shot,
):
    print(command.__name__, *inspect.signature(command).parameters)
for table in (sources, routes, rules):
    print(sorted(name for name in dir(table) if "_with_" in name and name[0] != "_"))

step("info")
p4.Ingress.vlans.info()
info = rules.info(return_info=True, print_info=False)
print(sorted(info.pop("data_fields").items()), info)  # The order is by id, and ids may differ.
p4.Ingress.seen.info()
p4.IngressDeparser.learned.info()
for each in sorted(
    p4.Ingress.info(return_info=True, print_info=False), key=lambda t: t["full_name"]
):
    print(each["full_name"], each["type"], each["usage"])

step("add, modify, get and delete")
routes.dump()
routes.add_with_send("10.0.1.0", 24, 1, 1)
routes.add_with_send(dst_addr=IPAddress("10.0.2.0"), dst_addr_p_length=24, port="0x2", slot=2)
routes.entry_with_flood(dst_addr=ip_address("10.255.0.0"), dst_addr_p_length=16, group=1).push()
attempt(routes.add_with_send, "10.0.1.0", 24, 3)
attempt(routes.mod_with_send, "10.0.9.0", 24, 3)
attempt(routes.delete, "10.0.9.0", 24)
attempt(routes.get, "10.0.9.0", 24)
attempt(routes.get, "10.0.9.0", 24, print_ents=False)
routes.mod_with_send("10.0.2.0", 24, port=3, slot=3)
entry = routes.get("10.0.2.0", 24)
print(entry.key, entry.data, entry.action, entry.raw(), entry.json(), repr(entry), entry, sep="\n")
entry.data[b"port"] = 2
entry.push(verbose=True)
routes.dump()
routes.dump(table=True)
print(len(routes.get(dst_addr="0x0A000", regex=True)))
saved = routes.dump(json=True)
print(saved)
routes.clear()
print(routes.dump(return_ents=True), routes.get(regex=True, print_ents=True))
routes.add_from_json(saved)
entry.remove()
entry.update()

step("default entries")
routes.set_default_with_send(port=3)
print(routes.get_default().raw())
routes.reset_default()
routes.get_default()

step("a batch")
routes.clear()
bfrt.batch_begin()
for host in (1, 2, 3, 2, 4):
    attempt(routes.add_with_send, f"10.0.{host}.0", 24, host % 4, host % 4)
routes.add_with_flood("10.255.0.0", 16, 1)
bfrt.batch_end()
bfrt.complete_operations()
print(routes.info(return_info=True, print_info=False)["usage"])

step("ports")
for port in range(4):
    if bfrt.port.port.get(port, print_ents=False) != -1:
        bfrt.port.port.delete(port)
for port in range(4):
    bfrt.port.port.add(DEV_PORT=port, SPEED="BF_SPEED_25G", FEC="BF_FEC_TYP_NONE", PORT_ENABLE=True)
data = bfrt.port.port.get(DEV_PORT=1, print_ents=False).data
print(data[b"$SPEED"], data[b"$PORT_ENABLE"], data[b"$LOOPBACK_MODE"])

step("learning")
learned = Queue()
p4.IngressDeparser.learned.callback_register(lambda *given: learned.put(given[5]) or 0)
show_send(1, "10.0.1.1")
print(wait(learned))
p4.IngressDeparser.learned.callback_deregister()

step("counters and registers are stale until their sync")
rules.add_with_redirect(EUI("02:00:00:00:00:09"), None, None, None, 8, 9, 2, 3)
rules.add_with_deny(tag_dst_addr="10.0.2.0", tag_dst_addr_mask="255.255.255.0", tag_port_end=99)
show_send(1, "10.0.1.1", 8)
show_send(1, "10.0.2.1")
done = Queue()
for table, sync in (
    (p4.Ingress.sent, p4.Ingress.sent.operation_counter_sync),
    (rules, rules.operation_counter_sync),
    (p4.Ingress.seen, p4.Ingress.seen.operation_register_sync),
):
    table.dump(table=True)
    sync(lambda *target: done.put(target))
    print(wait(done))
    table.dump(table=True, print_zero=False)
denied = {"tag_dst_addr": "10.0.2.0", "tag_dst_addr_mask": "255.255.255.0", "tag_port_end": 99}
rules.mod_with_deny(**denied)
print(rules.get(**denied, print_ents=False, from_hw=True).data)
rules.mod_with_deny(**denied, COUNTER_SPEC_BYTES=640, COUNTER_SPEC_PKTS=10)
print(rules.get(**denied, print_ents=False).data)
p4.Ingress.seen.mod(REGISTER_INDEX=0, f1=40)
show_send(1, "10.0.3.1")
print(p4.Ingress.seen.get(0, print_ents=False).data)
p4.Ingress.seen.get(0, from_hw=True)
print(p4.Ingress.seen.get(0, print_ents=False, pipe=0).data)
p4.Ingress.seen.clear()
p4.Ingress.sent.clear()
print(p4.Ingress.seen.dump(json=True, from_hw=True), p4.Ingress.sent.get(3, print_ents=False).data)

step("port metadata and an action profile")
p4.IngressParser.PORT_METADATA.add(ingress_port=0, vlan=12)
p4.Ingress.marks.add_with_mark(ACTION_MEMBER_ID=7, ether_type=0x1234)
p4.Ingress.vlans.add(vlan=12, ACTION_MEMBER_ID=7)
p4.Ingress.marks.dump(table=True)
p4.Ingress.vlans.get(12)
show_send(1, "10.0.1.1")

step("multicast and mirroring")
bfrt.pre.node.add(MULTICAST_NODE_ID=1, MULTICAST_RID=5, DEV_PORT=[1, 2])
bfrt.pre.node.entry(2, 6, [], [3]).push()
bfrt.pre.mgid.add(1, [1], [False], [0])
show_send(1, "10.255.0.1")
bfrt.pre.mgid.mod_inc(1, [2], [False], [0])
show_send(1, "10.255.0.1")
bfrt.pre.mgid.mod_inc(1, [1], [False], [0], mod_flag=1)
show_send(1, "10.255.0.1")
bfrt.pre.node.dump(table=True)
bfrt.pre.mgid.get(1)
bfrt.mirror.cfg.entry_with_normal(
    sid=5, session_enable=True, direction="INGRESS", ucast_egress_port=2, ucast_egress_port_valid=1
).push()
data = bfrt.mirror.cfg.get(5, print_ents=False).data
print(data[b"$session_enable"], data[b"$direction"], data[b"$ucast_egress_port"])

step("the packet generator")
generator = bfrt.tf1.pktgen
generator.port_cfg.mod(dev_port=68, pktgen_enable=True)
print(generator.port_cfg.get(68, print_ents=False).data[b"pktgen_enable"])
generator.pkt_buffer.mod(0, 54, list(frame(1, "10.0.1.1")[6:]))
generator.app_cfg.mod_with_trigger_timer_one_shot(
    app_id=1, timer_nanosec=10, pkt_len=54, pipe_local_source_port=68, packets_per_batch_cfg=2
)
entry = generator.app_cfg.get(1, print_ents=False, from_hw=True)
print(entry.action, entry.data[b"pkt_len"], entry.data[b"packets_per_batch_cfg"])

step("idle entries")
idle = Queue()
sources.idle_table_set_notify(True, lambda *given: idle.put(given[4:]), interval=100)
print(sources.idle_table_get()["mode"])
sources.add_with_NoAction(src_addr="02:00:00:00:00:01", ENTRY_TTL=500)
entry, is_active = wait(idle)
print(entry.key, entry.action, is_active)
entry.remove()
print(sources.info(return_info=True, print_info=False)["usage"], routes.symmetric_mode_get())

step("the end")
