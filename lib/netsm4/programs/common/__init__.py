"""What every program shares; answers p4src/common/."""
