"""Steps that change a `Document` between reading and writing."""
