"""A researcher's folder, with numbers made up so that the right answers are plain."""

import pytest

from netsm4.analysis import analyze, claims, read_evidence
from netsm4.analysis.claims.verdicts import verdict

CLAIMS = {claim.id: claim for _, _, group in claims.GROUPS for claim in group}
SWEEP = "program,payload_bytes,loop_ports,trial,offered_pps,received_pps"


class Folder:
    def __init__(self, path):
        self.path = path
        path.mkdir()

    def write(self, name, *lines):
        (self.path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")

    def sweep(self, *trials, name="sweep.csv"):
        """Each trial is (program, payload, loop ports, trial, peak in Gbps), and saturates."""
        lines = []
        for *point, gbps in trials:
            peak = gbps * 1e9 / 8 / point[1]
            for offered, received in ((0.5, 0.5), (0.9, 0.9), (1.1, 1), (1.5, 0.8)):
                lines.append(",".join(map(str, (*point, offered * peak, received * peak))))
        self.write(name, SWEEP, *lines)

    def at_every_size(self, header, *rows, name="s.csv"):
        """Write each row once for each of the paper's payloads, which stands for its {}."""
        self.write(name, header, *(row.format(n) for row in rows for n in range(64, 385, 64)))

    def evidence(self, **options):
        return read_evidence([self.path], **options)

    def verdict(self, name):
        return verdict(CLAIMS[name], self.evidence())


@pytest.fixture
def run(tmp_path):
    return Folder(tmp_path / "my run")


@pytest.fixture(scope="session")
def report():
    """The report on the package's own data."""
    return analyze(read_evidence())
