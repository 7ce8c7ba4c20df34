"""A config with the state that belongs to it."""

from dataclasses import dataclass
from pathlib import Path

from eroute.config.environment import Environment
from eroute.config.tasks import Config, load_config


@dataclass(frozen=True)
class Project:
    config: Config
    environment: Environment

    @classmethod
    def load(cls, path: Path) -> "Project":
        return cls(load_config(path), Environment.beside(path))

    def only(self, task: str | None) -> tuple["Project", str]:
        """Narrowed to one task, so that no other task's models are loaded and no other's rounds opened."""
        name = self.config.task_name(task)
        config = self.config.model_copy(update={"tasks": {name: self.config.tasks[name]}})
        return Project(config, self.environment), name
