"""A verdict follows the rows, and nothing else."""

import pytest

from netsm4.analysis import claims
from netsm4.analysis.claims import sipid, slips

RATES = "program,payload_bytes,gbps,loop_ports,source"
RESOURCES = "program,sram,tcam,vliw,phv,hash_units,source,p4_sha256"
LOOPS = "program,payload_bytes,passes,resubmits,frame_bytes,loop_frame_bytes,link_frame_bytes"


def verdicts(run):
    return claims.judge(run.evidence()).rows.set_index("id")["verdict"]


@pytest.mark.parametrize(
    ("gbps", "source", "verdict"),
    [
        (7.0, "measured", "confirmed"),
        (6.99, "measured", "differs"),
        (7.8, "measured", "differs"),
        (7.3, "modelled", "consistent with the model"),
        (6.0, "modelled", "differs"),
        (7.365, "published", "needs hardware"),
    ],
)
def test_verdict_follows_the_value_and_its_source(run, gbps, source, verdict):
    run.write("s.csv", RATES, f"sm4-4x2,64,{gbps},1,{source}")
    row = run.verdict("sm4.one_port.gbps")
    assert (row["verdict"], row["source"], row["tolerance"]) == (verdict, source, "5%")


def test_measurement_outranks_the_model_and_our_excuse_is_not_given_for_it(run):
    run.write("s.csv", RATES, "sm4-4x2,64,7.365,1,modelled", "sm4-4x2,64,5,1,measured")
    row = run.verdict("sm4.one_port.gbps")
    assert (row["verdict"], row["ours"]) == ("differs", 5)
    assert (
        row["why"] == "The result is 32.1% below the published value. It rests on a single trial."
    )


def test_ratio_never_mixes_a_measurement_with_the_model_or_a_paper(run):
    run.write("s.csv", RATES, "sm4-4x2,64,7.365,1,measured", "chacha20,64,3.6,1,modelled")
    assert run.verdict("sm4.gain_over_chacha")["verdict"] == "needs hardware"


def test_gain_is_the_largest_over_the_payloads_in_common(run):
    rows = ("sm4-4x2,64,8", "sm4-4x2,128,6", "sm4-4x2,192,9", "chacha20,64,4", "chacha20,128,2")
    run.write("s.csv", "program,payload_bytes,gbps", *rows)
    row = run.verdict("sm4.gain_over_chacha")
    assert (row["ours"], row["verdict"]) == (200, "differs")
    assert "largest at 128 B" in row["why"]


def test_model_cannot_confirm_the_point_that_it_was_solved_from(run):
    rows = ("aes-128,16,10.92,2,modelled", "aes-192,16,8.76,2,modelled")
    run.write("s.csv", RATES, *rows)
    found = verdicts(run)
    assert found["aes.128.gbps"] == found["aes.128.mpps"] == "needs hardware"
    assert found["aes.192.gbps"] == "consistent with the model"
    run.write("s.csv", RATES, "aes-128,16,10.92,2,measured")
    assert run.verdict("aes.128.gbps")["verdict"] == "confirmed"


def test_published_numbers_alone_confirm_nothing(run):
    run.write("k.csv", "program,keys", "another,1")
    assert set(verdicts(run)) == {"differs", "needs hardware"}


def test_sweep_that_never_saturates_decides_nothing(run):
    header = "program,payload_bytes,loop_ports,trial,offered_pps,received_pps"
    run.write("s.csv", header, "sm4-4x2,64,1,1,1e6,1e6", "sm4-4x2,64,1,1,14.4e6,14.4e6")
    row = run.verdict("sm4.one_port.gbps")
    assert row["verdict"] == "needs hardware" and "never saturates" in row["why"]


@pytest.mark.parametrize(
    ("chip", "speed", "verdict"),
    [
        ("Tofino 1", 100, "confirmed"),
        ("Tofino 2", 100, "needs hardware"),
        ("", 400, "needs hardware"),
    ],
)
def test_only_the_papers_kind_of_switch_decides_its_claims(run, chip, speed, verdict):
    run.write(
        "s.csv", "program,payload_bytes,gbps,chip,port_gbps", f"sm4-4x2,64,7.4,{chip},{speed}"
    )
    row = run.verdict("sm4.one_port.gbps")
    assert row["verdict"] == verdict
    assert ("other rows were left out" in row["why"]) == (verdict != "confirmed")


def test_claim_must_hold_in_every_setup(run):
    run.write("s.csv", "program,payload_bytes,gbps,lab", "sm4-4x2,64,7.4,a", "sm4-4x2,64,3,b")
    row = run.verdict("sm4.one_port.gbps")
    assert (row["verdict"], row["ours"]) == ("differs", 3) and "lab b" in row["why"]


def test_rate_of_zero_gives_no_ratio(run):
    run.write("s.csv", "program,payload_bytes,gbps", "sm4-4x2,64,7", "chacha20,64,0")
    assert run.verdict("sm4.gain_over_chacha")["verdict"] == "needs hardware"


@pytest.mark.parametrize(("encrypted", "exact", "bound"), [(27, True, False), (14, False, True)])
def test_overhead_is_the_difference_of_round_trips(run, encrypted, exact, bound):
    rows = ("100,no,64,1,4", f"100,yes,64,1,{encrypted}", "100,no,256,1,5", "100,yes,256,1,90")
    run.write("r.csv", "link_gbps,encrypted,bytes,trial,rtt_us", *rows)
    assert (run.verdict("sm4.rtt_overhead")["verdict"] == "confirmed") == exact
    assert (run.verdict("sm4.overhead_bound")["verdict"] == "confirmed") == bound


@pytest.mark.parametrize(("gbps", "verdict"), [(90, "confirmed"), (60, "differs")])
def test_full_bandwidth_must_hold_on_every_link(run, gbps, verdict):
    rows = ("25,no,4096,1,23", "25,yes,4096,1,23", "100,no,4096,1,92", f"100,yes,4096,1,{gbps}")
    run.write("r.csv", "link_gbps,encrypted,bytes,trial,gbps", *rows)
    assert run.verdict("sm4.full_bandwidth")["verdict"] == verdict


def test_a_rate_above_the_links_is_named_and_decides_nothing(run):
    run.write("r.csv", "link_gbps,encrypted,bytes,trial,gbps", "100,no,64,1,92", "100,yes,64,1,201")
    assert run.verdict("sm4.full_bandwidth")["verdict"] == "needs hardware"
    assert "r.csv:3: 201 Gbps is more than a link of 100" in run.evidence().warnings[0]


def test_a_rate_above_the_links_cannot_hide_in_a_mean(run):
    rows = ("100,no,64,1,92", "100,yes,64,1,50", "100,yes,64,2,134")
    run.write("r.csv", "link_gbps,encrypted,bytes,trial,gbps", *rows)
    assert run.verdict("sm4.full_bandwidth")["verdict"] == "differs"


@pytest.mark.parametrize(("passes", "verdict"), [(16, "confirmed"), (17, "differs")])
def test_yes_or_no_claim_follows_the_counted_passes(run, passes, verdict):
    run.at_every_size(LOOPS, "sm4-2x2,{},16,0,106,110,110", f"sm4-4x1,{{}},{passes},0,106,110,110")
    assert run.verdict("sm4.equal_loops")["verdict"] == verdict


def test_record_of_other_p4_is_shown_as_stale(run):
    run.write("r.csv", RESOURCES, "sm4-4x2,10.1,22,14,54,0,compiler,0123")
    evidence = run.evidence()
    row = claims.judge(evidence).rows.set_index("id").loc["sm4.table2.4x2.sram"]
    assert row["source"] == "compiler (stale)" and "has changed" in row["why"]
    assert "r.csv:2: stale" in evidence.warnings[0]


def test_claim_without_rows_is_listed_as_skipped(run):
    run.write("k.csv", "program,keys", "sm4-4x2,3837")
    judged = claims.judge(run.evidence())
    assert judged.rows.set_index("id").loc["sm4.4x2.keys", "verdict"] == "differs"
    assert judged.skipped["sm4.4x1.keys"] == "no keys of sm4-4x1"
    every = [claim.id for _, _, group in claims.GROUPS for claim in group]
    assert sorted([*judged.rows["id"], *judged.skipped]) == sorted(set(every)) == sorted(every)


@pytest.mark.parametrize(
    ("ours", "chacha", "verdict"),
    [
        ("99,true,full", "3,true,full", "confirmed"),
        ("99,true,", "3,true,full", "confirmed"),
        ("99,true,full", "3,true,", "needs hardware"),
        ("99,true,full", "99,true,", "differs"),
        ("99,true,", "200,true,full", "needs hardware"),
    ],
)
def test_keys_are_compared_only_with_a_count_that_is_a_limit(run, ours, chacha, verdict):
    rows = (f"sm4-4x2,{ours}", f"chacha20,{chacha}", "aes-256,2,true,full")
    run.write("k.csv", "program,keys,accepted,limit", *rows)
    assert run.verdict("sm4.most_keys")["verdict"] == verdict


@pytest.mark.parametrize(
    ("tried", "verdict"),
    [("3,true,", "needs hardware"), ("3,true,full", "confirmed"), ("7,true,", "differs")],
)
def test_a_bound_on_keys_is_confirmed_only_if_more_were_refused(run, tried, verdict):
    run.write("k.csv", "program,keys,accepted,limit", f"aes-256,{tried}")
    assert run.verdict("aes.keys")["verdict"] == verdict


@pytest.mark.parametrize(("refused", "verdict"), [(7, "confirmed"), (20, "needs hardware")])
def test_a_bound_on_keys_stays_open_while_a_count_above_it_is_untried(run, refused, verdict):
    run.write("k.csv", "program,keys,accepted", "aes-256,3,true", f"aes-256,{refused},false")
    assert run.verdict("aes.keys")["verdict"] == verdict


@pytest.mark.parametrize(("refused", "verdict"), [(801, "confirmed"), (5000, "needs hardware")])
def test_builds_are_ranked_by_keys_only_if_no_untried_count_could_reorder_them(
    run, refused, verdict
):
    rows = ("sm4-4x2,4000,", "sm4-2x2,2000,", "sm4-1x2,2000,", "sm4-4x1,800,true")
    run.write("k.csv", "program,keys,accepted", *rows, f"sm4-4x1,{refused},false")
    assert run.verdict("sm4.keys_ranked")["verdict"] == verdict


@pytest.mark.parametrize("answers", [("true", "false"), ("false", "true")])
def test_a_count_of_keys_that_worked_once_is_held(run, answers):
    run.write("k.csv", "program,keys,accepted", *(f"sm4-4x2,3838,{one}" for one in answers))
    row = run.verdict("sm4.4x2.keys")
    assert (row["verdict"], row["high"]) == ("confirmed", None) and "tried" not in row["why"]


def test_a_note_does_not_hide_why_more_keys_were_refused(run):
    run.write("k.csv", "program,keys,accepted,limit,note", "sm4-4x2,2000,true,table full,Monday")
    assert "refused: table full." in run.verdict("sm4.4x2.keys")["why"]


def test_counted_passes_of_two_setups_beside_a_modelled_peak_are_judged(run):
    rows = (f"sm4-4x2,64,8,0,106,110,110,emulated,{lab}" for lab in "ab")
    run.write("p.csv", f"{LOOPS},source,lab", *rows)
    run.write("s.csv", f"{RATES},input_ports", "sm4-4x2,64,50,30,modelled,4")
    assert run.verdict("sm4.thirty_ports.gbps")["verdict"] == "differs"


def test_a_build_for_one_key_decides_no_claim(report):
    found = report.claims.rows.set_index("id")["verdict"]
    assert set(found[["chacha.keys", "aes.keys", "sm4.most_keys"]]) == {"needs hardware"}


def test_check_of_the_papers_equations_passes_once_they_are_mended():
    assert slips.gives_the_example(lambda x0, a: x0 ^ slips.looked_up(a, 0xFF, (24, 16, 8, 0)))


def test_sipids_table_4_gives_the_papers_known_answer():
    v = list(sipid.sipid_state(bytes.fromhex("3332313042413938")))
    for word in (0x00112233, 0x44556677, 0x8899AABB, 0xCCDDEEFF):
        v[3] ^= word
        v = sipid.sip_round(sipid.sip_round(v, sipid.TABLE_4), sipid.TABLE_4)
        v[0] ^= word
    v[2] ^= 0xFF
    for _ in range(4):
        v = sipid.sip_round(v, sipid.TABLE_4)
    assert v[0] ^ v[1] ^ v[2] ^ v[3] == 0xDF8F3346
