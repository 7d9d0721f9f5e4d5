"""`bfrt_shell` and `netsm4 shell`, as a student or a lab script uses them."""

import pydoc
from pathlib import Path
from queue import Queue

import jedi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netsm4 import Client, Netsm4Error, Switch, bfrt_shell, serve
from netsm4.bfrt.schema import Field
from netsm4.bfrt.shell.names import parameter_names, program_names


@pytest.fixture
def bfrt(address):
    with bfrt_shell(address) as bfrt:
        yield bfrt


@pytest.mark.parametrize(
    ("key", "data", "names"),
    [
        ("hdr.ipv4.dst_addr", "port", "dst_addr port"),
        ("hdr.ipv4.$valid hdr.ipv6.$valid md.a", "b", "ipv4_valid ipv6_valid md_a b"),
        ("hdr.udp.port hdr.ipv4.ttl", "port", "hdr_udp_port hdr_ipv4_ttl port"),
        ("$REGISTER_INDEX", "Ingress.r.f1", "REGISTER_INDEX f1"),
        ("md.f1", "Ingress.r.f1", "md_f1 r_f1"),
        ("port", "port", "port_key port_data"),
        ("hdr.a.class hdr.b[0].c[7:4]", "from", "key_class c_7_4_ data_from"),
    ],
)
def test_parameters_are_named_by_the_sdes_rules(key, data, names):
    key, data = ([Field(0, name, "number", 8, 1) for name in n.split()] for n in (key, data))
    keys, datas = parameter_names(key, data)
    assert [name for (name,) in keys] + datas == names.split()


def test_a_program_has_the_sdes_name_and_a_plain_one(bfrt):
    assert bfrt.p4_programs_list == ["p4_toy_router"] and bfrt.p4_toy_router is bfrt.toy_router
    assert [program_names(name) for name in ("lab", "port", "4x2")] == [
        ["lab"],
        ["p4_port"],
        ["p4_4x2"],
    ]


def test_the_shell_works_beside_a_controller_that_holds_the_lock(bfrt, client):
    bfrt.toy_router.pipe.Ingress.by_port.add_with_send(0, port=1)
    assert client.read("Ingress.by_port")[0].data == {"port": 1}


def test_help_and_completion_show_a_tables_own_fields(bfrt):
    table = bfrt.toy_router.pipe.Ingress.by_prefix
    for typed, offered in (("table.add_w", "add_with_mark"), ("table.get(dst_", "dst_p_length=")):
        # JupyterLab's kernel completes with Jedi.
        assert offered in [each.name for each in jedi.Interpreter(typed, [locals()]).complete()]
    assert "hdr.ethernet.dst" in pydoc.render_doc(table)
    assert "(dst=None, dst_p_length=None, src=None" in pydoc.render_doc(table.add_with_mark)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("ingress.by_prot", "Ingress has no by_prot; did you mean by_port"),
        ("bfrt.transaction_begin()", "does not support transaction_begin"),
        ("ingress.by_port.get(handle=1)", "does not support the option handle"),
        ("ingress.by_port._c_tbl", "private names"),
        ("ingress.by_port()", "assign the node to a variable"),
        ("ingress.by_port.add_with_send(0, 512)", "port is greater than 9 bits"),
        (
            "ingress.by_port.add_with_send(0, prot=1)",
            "'prot'; its parameters are ingress_port, port",
        ),
        ("ingress.by_prefix.add_with_mark('10.0.0.0/8')", "length in a parameter of its own"),
        ("ingress.by_prefix.add_with_mark(0, 49)", "prefix_len of 0 to 48"),
        ("ingress.by_prefix.add_with_mark(0, 0, '0xf12186f9g')", "src takes a number"),
        ("ingress.by_port.add_from_json('{')", "the text that dump"),
        ("bfrt.batch_begin(); ingress.by_port.clear()", "batch=False"),
        ("1 +", "invalid syntax"),
    ],
)
def test_a_mistake_is_one_line_that_names_the_scripts_line(cli, address, tmp_path, typed, said):
    script = tmp_path / "my script.py"
    script.write_text(f"ingress = bfrt.toy_router.pipe.Ingress\n{typed}\n")
    ran = cli("shell", script, "--address", address)
    assert ran.code == 2 and ran.err.count("\n") == 1
    assert "my script.py:2: " in ran.err and said in ran.err and "f12186f9" not in ran.err


def test_a_script_can_import_bfrtcli_and_its_neighbour(cli, address, tmp_path, switch):
    (tmp_path / "my_routes.py").write_text("from bfrtcli import *\np4 = bfrt.toy_router.pipe\n")
    (tmp_path / "s.py").write_text("from my_routes import p4\np4.Ingress.seen.mod(1, f1=7)\n")
    assert cli("shell", tmp_path / "s.py", "--address", address).code == 0
    assert switch.read("Ingress.seen", pipe=0)[1].data == {"Ingress.seen.f1": 7}


def test_a_batch_gives_each_command_the_result_that_it_has_alone(bfrt, switch):
    table = bfrt.toy_router.pipe.Ingress.by_port  # It has room for four entries.

    def outcomes(commands):
        found = []
        for verb, port in commands:
            try:
                table.clear(batch=False) if verb == "clear" else getattr(table, verb)(port)
                found.append(0)
            except Netsm4Error as error:
                found.append(error.sts)
        return found

    verbs = st.sampled_from(["add_with_send"] * 6 + ["mod_with_send", "delete", "clear"])

    @settings(max_examples=20, derandomize=True, deadline=None)
    @given(st.lists(st.tuples(verbs, st.integers(0, 6)), min_size=8, max_size=12))
    def check(commands):
        table.clear()
        alone, held = outcomes(commands), switch.read("Ingress.by_port")
        table.clear()
        bfrt.batch_begin()
        together = outcomes(commands)
        bfrt.batch_end()
        assert (together, switch.read("Ingress.by_port")) == (alone, held)

    check()


def test_a_cell_that_registers_a_callback_can_be_run_again():
    switch = Switch(
        Path(__file__).with_name("tour").joinpath("lab.p4").read_text(encoding="utf-8"), "lab"
    )
    learned = Queue()
    with serve(switch) as address, bfrt_shell(address) as first, bfrt_shell(address) as second:
        first.lab.pipe.IngressDeparser.learned.callback_register(lambda *_: learned.put("first"))
        second.lab.pipe.IngressDeparser.learned.callback_register(lambda *_: learned.put("second"))
        switch.send(0, [bytes(60)])
        assert learned.get(timeout=30) == "second"
        with pytest.raises(Netsm4Error, match="holds the lock"):
            Client(address)
