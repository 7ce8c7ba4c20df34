"""Multilingual text classification that translates only where the evidence says it pays."""

__version__ = "0.1.0"
