"""The `translators` section of eroute.yaml."""

from typing import Annotated, Literal

from pydantic import Field

from eroute.config.base import ConfigPath, Languages, ModelRef, Section

BUILT_IN = ("opus-mt", "nllb", "apertium")


class TableSpec(Section):
    kind: Literal["table"]
    path: ConfigPath


class ModelSpec(ModelRef):
    """A Marian, M2M100, NLLB or T5 checkpoint."""

    kind: Literal["model"]
    languages: Languages | None = None
    prompt: str | None = None


class LibreTranslateSpec(Section):
    kind: Literal["libretranslate"]
    url: str
    languages: Languages | None = None


TranslatorSpec = Annotated[TableSpec | ModelSpec | LibreTranslateSpec, Field(discriminator="kind")]
