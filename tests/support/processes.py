"""The real `eroute` command, as a process."""

import os
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.programs import eventually, free_port
from tests.support.rig import ADMIN_KEY

COMMAND = [sys.executable, "-m", "eroute"]


def clean_environment(**variables):
    """Only the model cache is shared with whoever runs the tests."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("EROUTE_") or k == "EROUTE_MODEL_CACHE"}
    return kept | {name: str(value) for name, value in variables.items() if value is not None}


def eroute(*arguments, cwd, status=0, **variables):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=cwd, env=clean_environment(**variables), capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return done


class Server:
    """`eroute serve` on the eroute.yaml in a folder. It can be killed and started again on its port."""

    def __init__(self, folder, *arguments, command=COMMAND, **variables):
        self.folder = Path(folder)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / f"server-{self.port}.log"
        self.http = httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {ADMIN_KEY}"}, timeout=120
        )
        self._command = [*command, "serve", "--port", str(self.port), *arguments]
        self._environment = clean_environment(**{"EROUTE_ADMIN_KEY": ADMIN_KEY, **variables})
        self.process = None

    def start(self, wait=True):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self._command, cwd=self.folder, env=self._environment, stderr=log)
        if wait:
            self.wait_until_ready()

    def wait_until_ready(self):
        eventually(self._is_ready, seconds=600)

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.http.get("/readyz").is_success
        except httpx.TransportError:
            return False

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.http.close()
