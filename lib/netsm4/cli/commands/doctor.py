"""`netsm4 doctor`: check a testbed, and change nothing."""

import json

import typer

from netsm4.cli.options import AsJson, KeyFile, TestbedFile


def command(path: TestbedFile, key_file: KeyFile = None, as_json: AsJson = False) -> None:
    """Check a testbed's file, keys, routes, switches, ports and entries, and change nothing.

    The exit code is 1 if it finds a fault.

    Example: netsm4 doctor two-switches.toml
    """
    from netsm4.testbed.doctor import examine
    from netsm4.testbed.testbed_file import read_testbed

    testbed = read_testbed(path, key_file, measuring=True)
    if not testbed.as_published:  # Expect the entries that `load` writes, and not a campaign's.
        testbed = read_testbed(path, key_file)
    findings = []
    for finding in examine(testbed):
        findings.append(finding)
        if not as_json:
            print(f"{finding.level:5}  {finding.subject}: {finding.message}", flush=True)
    healthy = all(finding.level != "fault" for finding in findings)
    if as_json:
        print(json.dumps({"ok": healthy, "findings": [vars(finding) for finding in findings]}))
    if not healthy:
        raise typer.Exit(1)
