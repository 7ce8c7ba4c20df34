"""Rounds, lanes, decisions and serving. No HTTP."""
