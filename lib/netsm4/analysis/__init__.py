"""From raw CSVs to figures, tables, claims and the report."""

from netsm4.analysis import claims, figures
from netsm4.analysis.evidence import Evidence, read_evidence
from netsm4.analysis.exhibit import Exhibit, Skipped
from netsm4.analysis.ratios import compare
from netsm4.analysis.report import Report, analyze

__all__ = [
    "Evidence",
    "Exhibit",
    "Report",
    "Skipped",
    "analyze",
    "claims",
    "compare",
    "figures",
    "read_evidence",
]
