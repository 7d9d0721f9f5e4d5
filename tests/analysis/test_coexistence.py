"""An evaluator asks whether other network functions fit beside the cipher."""

from netsm4.analysis import figures

HEADER = "program,sram,tcam,vliw,phv,hash_units,stages,fits,reason,source"


def test_the_claim_rests_on_the_papers_design_compiled_with_the_reference_switch(report):
    claim = report.claims.rows.set_index("id").loc["sm4.coexists"]
    assert (claim["verdict"], claim["source"]) == ("confirmed", "compiler")
    assert claim["program"] == "sm4-4x2-paper-tor" and "12 stages" in claim["why"]


def test_a_compiler_that_refuses_the_two_together_refutes_the_claim(run):
    run.write("r.csv", HEADER, "sm4-4x2-paper-tor,,,,,,,false,error: no room for the ACL,compiler")
    claim = run.verdict("sm4.coexists")
    assert claim["verdict"] == "differs" and "no room for the ACL" in claim["why"]
    assert not run.evidence().warnings


def test_the_table_counts_what_the_program_alone_leaves_free(report):
    row = figures.coexistence(report.evidence).rows.set_index("program").loc["sm4-4x2-paper"]
    alone = report.evidence.records["stages"].query("program == 'sm4-4x2-paper'")
    assert row["free_tables"] == 12 * 16 - sum(alone["tables"]) and row["full_stages"] == 0
    assert round(row["free_tcam"], 1) == round(100 - 100 * sum(alone["tcams"]) / (12 * 24), 1)
