"""Settings from EROUTE_* environment variables."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from eroute.cpus import usable_cpus


def _user_folder(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual) / "eroute"


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EROUTE_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: _user_folder("XDG_STATE_HOME", ".local/state"))
    model_cache: Path = Field(default_factory=lambda: _user_folder("XDG_CACHE_HOME", ".cache"))
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    api_key: SecretStr | None = None
    threads: int = Field(default_factory=usable_cpus, ge=1)

    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        path = self._made_home() / "eroute.db"
        path.touch(mode=0o600)
        return f"sqlite:///{path}"

    def key_file(self, name: str) -> Path:
        return self.home / f"{name}.key"

    def stored_key(self, name: str) -> str:
        """The key in `key_file(name)`, generated on first use and readable by its owner alone."""
        path = self.key_file(name)
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=self._made_home()) as draft:
                draft.write(secrets.token_urlsafe(32) + "\n")
                draft.flush()
                # Linking fails if another process was first, so all end up with one key.
                with suppress(FileExistsError):
                    path.hardlink_to(draft.name)
        return path.read_text().strip()

    def _made_home(self) -> Path:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.home
