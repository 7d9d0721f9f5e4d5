"""From raw CSVs to figures, tables, claims and the report."""

from netsm4.analysis import claims as claims
from netsm4.analysis import figures as figures
from netsm4.analysis.evidence import Evidence as Evidence
from netsm4.analysis.evidence import read_evidence as read_evidence
from netsm4.analysis.exhibit import Exhibit as Exhibit
from netsm4.analysis.exhibit import Skipped as Skipped
from netsm4.analysis.ratios import compare as compare
from netsm4.analysis.report import Report as Report
from netsm4.analysis.report import analyze as analyze
