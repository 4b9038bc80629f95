"""Many conversions at once: on this machine or a cluster, with a ledger for resuming."""
