"""One static site, with search, of the report, the notebooks and the manual."""
