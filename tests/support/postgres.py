"""A throw-away PostgreSQL cluster on a free loopback port."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.programs import free_port, require


def _binaries():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    return Path(require(debian[-1] if debian else shutil.which("initdb"), "PostgreSQL (initdb)")).parent


class Cluster:
    def __init__(self, durable=False):
        self._bin = _binaries()
        self._folder = Path(tempfile.mkdtemp(prefix="eroute-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self.port = free_port()
        self._options = f"-p {self.port} -k {self._folder} -h 127.0.0.1" + ("" if durable else " -F")
        self._run("initdb", "--no-sync", "--auth=trust", "--username=eroute", "--encoding=UTF8", "--locale=C")

    def _run(self, program, *arguments, check=True):
        command = [self._bin / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=check, capture_output=True)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", self._options)

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "-w", "-m", mode, check=False)

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://eroute@127.0.0.1:{self.port}/{name}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)
