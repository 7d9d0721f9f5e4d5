"""The logs of perftest, MoonGen and Pktgen, as raw rows."""
