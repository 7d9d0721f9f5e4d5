"""Branches, calls, `return` and `exit`."""

from netsm4.bfrt.entries import Entry


def test_exit_ends_the_gress_but_not_the_packet(build, through):
    switch = build(
        top="""control Inner(inout bit<8> x, in bit<8> how) {
            apply { x = 1; if (how == 1) { return; } if (how == 2) { exit; } x = 2; } }""",
        declare="Inner() inner;",
        apply="inner.apply(hdr.d.b, hdr.d.a); hdr.d.c = 3;",
        egress="hdr.d.d = 4;",
    )
    assert through(switch, [[0], [1], [2]]) == [[0, 2, 3, 4], [1, 1, 3, 4], [2, 1, 0, 4]]


def test_action_that_exits_skips_both_sides_of_its_if(build, through):
    switch = build(
        declare="""action stop() { exit; }
            table t { key = { hdr.d.a : exact; } actions = { stop; NoAction; }
                      const entries = { 1 : stop(); 2 : NoAction(); } }""",
        apply="if (t.apply().hit) { hdr.d.b = 1; } else { hdr.d.b = 2; }",
    )
    assert through(switch, [[1], [2], [3]], 2) == [[1, 0], [2, 1], [3, 2]]


def test_arguments_are_copied_in_and_out(build, through):
    switch = build(
        top="control Twice(inout bit<8> x, in bit<8> y) { apply { x = x + y; x = x + y; } }",
        declare="action add(in bit<8> y) { hdr.d.b = hdr.d.b + y; hdr.d.b = hdr.d.b + y; }",
        apply="Twice.apply(hdr.d.a, hdr.d.a); add(hdr.d.b);",
    )
    assert through(switch, [[1, 2], [3, 4]], 2) == [[3, 6], [9, 12]]


def test_functions_slices_as_arguments_and_constructor_parameters(build, through):
    switch = build(
        top="""bit<4> capped(in bit<4> x) { if (x > 9) { return 9; } return x; }
            control Add(inout bit<4> x)(bit<4> n) { apply { x = capped(x + n); } }""",
        declare="Add(1) one; Add(5) five;",
        apply="one.apply(hdr.d.a[7:4]); five.apply(x = hdr.d.a[3:0]);",
    )
    assert through(switch, [[0x11], [0x97]], 1) == [[0x26], [0x99]]


def test_switch_on_the_action_run_falls_through_empty_labels(build, through):
    switch = build(
        declare="""action x() {} action y() {} action z() {}
            table t { key = { hdr.d.a : exact; } actions = { x; y; z; }
                      const entries = { 1 : x(); 2 : y(); 3 : z(); } }""",
        apply="""switch (t.apply().action_run) { x: y: { hdr.d.b = 1; } default: { hdr.d.b = 2; } }
            switch (hdr.d.a) { 2: { hdr.d.c = 5; } }""",
    )
    assert through(switch, [[1], [2], [3], [4]], 3) == [[1, 1, 0], [2, 1, 5], [3, 2, 0], [4, 2, 0]]


def test_table_behind_a_false_condition_is_not_applied(build, through):
    switch = build(
        declare="""action mark() { hdr.d.b = 7; }
            table t { actions = { mark; } default_action = mark(); }""",
        apply="if (hdr.d.a == 1 && t.apply().miss) { hdr.d.c = 1; }",
    )
    assert through(switch, [[1], [2]], 3) == [[1, 7, 1], [2, 0, 0]]


def test_each_instance_of_a_control_has_its_own_table(build, through):
    switch = build(
        top="""control Map(inout bit<8> x) {
            action to(bit<8> y) { x = y; }
            table t { key = { x : exact; } actions = { to; } }
            apply { t.apply(); } }""",
        declare="Map() first; Map() second;",
        apply="first.apply(hdr.d.a); second.apply(hdr.d.b);",
    )
    switch.add(Entry("Ingress.first.t", {"x": 1}, "Ingress.first.to", {"y": 5}))
    switch.add(Entry("pipe.Ingress.second.t", {"x": 2}, "Ingress.second.to", {"y": 6}))
    assert through(switch, [[1, 1], [2, 2]], 2) == [[5, 1], [2, 6]]


def test_packets_take_every_arm_of_a_long_else_if(build, through):
    arms = [f"if (hdr.d.a == {n}) {{ hdr.d.b = {255 - n}; }}" for n in range(200)]
    frames = [[n] for n in range(200)]
    assert through(build(apply=" else ".join(arms)), frames, 2) == [[n, 255 - n] for (n,) in frames]
