"""Outside programs that some tests need, and waiting for them."""

import os
import socket
import time

import pytest


def require(found, what):
    """Skip for want of a program on a developer's machine, but never in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=60, step=0.02):
    """The first true result of `condition`. The limit is there to end a hang, not to time anything."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened"
        time.sleep(step)
    return result
