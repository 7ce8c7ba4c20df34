"""The demo and its bundled sample."""
