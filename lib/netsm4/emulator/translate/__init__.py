"""Translate syntax trees to WebAssembly, and check types and widths on the way."""
