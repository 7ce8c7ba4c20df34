"""Reads models/catalogue."""

from functools import cache
from typing import Any

import yaml

from eroute.config.base import ModelRef, Section
from eroute.resources import CATALOGUE


class ListedModel(ModelRef):
    licence: str = "unverified"
    download_mb: int | None = None
    languages: tuple[str, ...] = ()
    check: tuple[str, ...] = ()
    """Whose known sentences test a conversion, if not those of `languages`."""


class ApertiumMode(Section):
    mode: str
    package: str
    languages: list[str]
    licence: str = "unverified"


class KnownSentences(Section):
    english: str
    stems: list[list[str]]
    """For each content word of `english`, the beginnings of words that render it."""
    sentences: dict[str, str]


def _read(name: str) -> Any:
    # The base loaders read every scalar as text, so the language `no` stays what it is.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return yaml.load((CATALOGUE / f"{name}.yaml").read_bytes(), loader)


@cache
def listed_models() -> dict[str, list[ListedModel]]:
    """By built-in translator. `other` has models that are used only through `kind: model`."""
    return {name: [ListedModel(**entry) for entry in entries] for name, entries in _read("models").items()}


def listing(model: str) -> ListedModel | None:
    entries = (entry for group in listed_models().values() for entry in group)
    return next((entry for entry in entries if entry.model.casefold() == model.casefold()), None)


@cache
def apertium_modes() -> list[ApertiumMode]:
    return [ApertiumMode(**entry) for entry in _read("apertium")]


@cache
def known_sentences() -> KnownSentences:
    return KnownSentences(**_read("sentences"))
