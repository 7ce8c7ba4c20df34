"""Folders that ship in the wheel but live beside app/ in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parents[1]

MIGRATIONS = _ROOT / "migrations"
CATALOGUE = _ROOT / "models" / "catalogue"
