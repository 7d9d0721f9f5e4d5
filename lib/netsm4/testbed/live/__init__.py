"""Run a two-switch network on real Linux interfaces, in namespaces of its own."""
