"""The e-process and the other statistics. Pure functions, no I/O."""
