"""NET-SM4's reproduction package. docs/python.md names the public interface."""

__version__ = "1.0.0"
