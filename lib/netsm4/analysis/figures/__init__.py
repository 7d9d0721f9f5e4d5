"""Every figure and table, each a function from the evidence to an exhibit.

A module holds one section of the report. Its functions are also attributes of this package.
"""

from netsm4.analysis.figures import designs, lists, model, paper, relatives, yours
from netsm4.analysis.ratios import gains as gains

YOURS = yours.SECTION.heading
SECTIONS = {m.SECTION.heading: m.SECTION for m in (yours, paper, designs, relatives, model, lists)}

globals().update({make.__name__: make for section in SECTIONS.values() for make in section})
