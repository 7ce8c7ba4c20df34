"""Outside programs that some tests need."""

import os

import pytest


def require(found, what):
    """Skip for want of a program on a developer's machine, but never in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found
