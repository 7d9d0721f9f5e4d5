"""P4 text to syntax trees, and the types of the language."""
