"""Every figure and table, each a function from the evidence to an exhibit.

A module holds one section of the report. Its functions are also attributes of this package.
"""

from netsm4.analysis.figures import designs, lists, model, paper, relatives, yours
from netsm4.analysis.ratios import gains as gains

YOURS = "Your data"
SECTIONS = {
    YOURS: yours.SECTION,
    "The NET-SM4 paper": paper.SECTION,
    "Our designs": designs.SECTION,
    "Related papers": relatives.SECTION,
    "The model and its assumptions": model.SECTION,
    "All results": lists.SECTION,
}

globals().update({make.__name__: make for section in SECTIONS.values() for make in section})
