"""The benchmark. `scripts/benchmark --help` says how to run it."""
