"""The ciphers' maths: key schedules and lookup tables."""
