"""nginx in front of some local replicas."""

import shutil
import subprocess
from contextlib import contextmanager

from tests.support.programs import free_port, require

_CONFIG = """
daemon off; master_process off; pid {folder}/nginx.pid;
events {{}}
http {{
  access_log off;
  {temporary}
  upstream eroute {{ {servers} }}
  server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass http://eroute; }} }}
}}
"""


@contextmanager
def balancer(folder, ports):
    """Yields its URL."""
    program = require(shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"), "nginx")
    port = free_port()
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    config = _CONFIG.format(
        folder=folder,
        port=port,
        temporary=" ".join(f"{kind}_temp_path {folder}/nginx-{kind};" for kind in kinds),
        servers=" ".join(f"server 127.0.0.1:{one} max_fails=0;" for one in ports),
    )
    (folder / "nginx.conf").write_text(config)
    with subprocess.Popen([program, "-c", folder / "nginx.conf", "-e", folder / "nginx.log"]) as process:
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
