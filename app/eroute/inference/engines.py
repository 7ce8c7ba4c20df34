"""Sentence encoders: CTranslate2 where it can run a checkpoint, and sentence-transformers as the reference."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from eroute.config.tasks import EncoderRef
from eroute.errors import ModelUnavailable
from eroute.inference.model_cache import Checkpoint, ModelCache

log = logging.getLogger(__name__)

Vectors = NDArray[np.float32]

# Far more characters a token than any real text has.
_CHARACTERS_PER_TOKEN = 12


class Tokens(NamedTuple):
    text: str
    ids: list[int]
    truncated: bool


class Engine(Protocol):
    revision: str
    workers: int

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]: ...

    def embed(self, batch: Sequence[Tokens]) -> Vectors:
        """One vector a text, of any norm. The texts of a batch have the same number of tokens."""


@dataclass(frozen=True)
class EncoderSpec:
    ref: EncoderRef
    engine: str
    precision: str
    device: str


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


class _Tokenizing:
    def __init__(self, tokenizer: Tokenizer, prompt: str, max_tokens: int) -> None:
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        self._tokenizer, self._prompt = tokenizer, prompt
        self._enough = max_tokens * _CHARACTERS_PER_TOKEN

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        return [self._tokenize(text) for text in texts]

    def _tokenize(self, text: str) -> Tokens:
        encoding = self._tokenizer.encode(self._prompt + text[: self._enough])
        if len(text) > self._enough and not encoding.overflowing:
            encoding = self._tokenizer.encode(self._prompt + text)
        return Tokens(text, encoding.ids, bool(encoding.overflowing))


@dataclass(frozen=True)
class _Recipe:
    """How a sentence-transformers checkpoint turns a BERT's output into one vector."""

    first_token: bool
    max_tokens: int
    positions: int
    prompt: str


def _fast_recipe(folder: Path) -> _Recipe | None:
    """None for a checkpoint that only the reference engine runs faithfully."""
    config, own = _read(folder / "config.json"), _read(folder / "sentence_bert_config.json")
    modules = {module["type"].rpartition(".")[2]: module["path"] for module in _read(folder / "modules.json")}
    pooling = _read(folder / modules["Pooling"] / "config.json") if "Pooling" in modules else {}
    flags = [key.removeprefix("pooling_mode_") for key, on in pooling.items() if "_mode_" in key and on]
    mode = pooling.get("pooling_mode") or "+".join(flags) or "mean"
    if (
        config.get("model_type") != "bert"
        or config.get("position_embedding_type", "absolute") != "absolute"
        or modules.keys() - {"Transformer", "Pooling", "Normalize"}
        or mode not in ("mean", "mean_tokens", "cls", "cls_token")
        or not pooling.get("include_prompt", True)
        or own.get("do_lower_case")
        or not (folder / "tokenizer.json").exists()
    ):
        return None
    positions = config["max_position_embeddings"]
    declared = own.get("max_seq_length") or _read(folder / "tokenizer_config.json").get("model_max_length")
    prompts = _read(folder / "config_sentence_transformers.json")
    prompt = prompts.get("prompts", {}).get(prompts.get("default_prompt_name"), "")
    return _Recipe(mode.startswith("cls"), declared or positions, positions, prompt)


class FastEngine(_Tokenizing):
    def __init__(
        self, spec: EncoderSpec, checkpoint: Checkpoint, recipe: _Recipe, model: Path, threads: int
    ) -> None:
        import ctranslate2

        super().__init__(
            Tokenizer.from_file(str(checkpoint.source / "tokenizer.json")),
            recipe.prompt if spec.ref.prompt is None else spec.ref.prompt,
            min(spec.ref.max_tokens or recipe.max_tokens, recipe.positions),
        )
        self.revision = checkpoint.revision
        # One thread a batch: at this size, splitting a batch between threads costs more than it saves.
        self.workers = threads
        self._first_token = recipe.first_token
        self._cpu = ctranslate2.Device.cpu
        self._model = ctranslate2.Encoder(
            str(model), device=spec.device, inter_threads=threads, intra_threads=1
        )

    def embed(self, batch: Sequence[Tokens]) -> Vectors:
        output = self._model.forward_batch([tokens.ids for tokens in batch]).last_hidden_state
        states = np.asarray(output if output.device == "cpu" else output.to_device(self._cpu))
        return np.array([text[0] if self._first_token else text.mean(axis=0) for text in states], np.float32)


class ReferenceEngine(_Tokenizing):
    """Always float32. It brings torch into the process."""

    workers = 1

    def __init__(self, spec: EncoderSpec, checkpoint: Checkpoint, threads: int) -> None:
        import torch
        from sentence_transformers import SentenceTransformer

        torch.set_num_threads(threads)
        model = SentenceTransformer(
            str(checkpoint.source), device=None if spec.device == "auto" else spec.device
        )
        model.max_seq_length = spec.ref.max_tokens or model.max_seq_length
        prompt = model.prompts.get(model.default_prompt_name) if spec.ref.prompt is None else spec.ref.prompt
        # A copy, because the model changes its own tokenizer's settings on every call.
        tokenizer = Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str())
        super().__init__(tokenizer, prompt or "", model.max_seq_length)
        self.revision = checkpoint.revision
        self._model = model.float()

    def embed(self, batch: Sequence[Tokens]) -> Vectors:
        texts = [tokens.text for tokens in batch]
        vectors: Vectors = self._model.encode(
            texts, prompt=self._prompt, batch_size=len(texts), show_progress_bar=False
        )
        return vectors


def load_engine(spec: EncoderSpec, revision: str | None, cache: ModelCache, threads: int) -> Engine:
    checkpoint = cache.fetch(spec.ref, revision)
    try:
        recipe = _fast_recipe(checkpoint.source) if spec.engine == "auto" else None
        if recipe:
            return FastEngine(spec, checkpoint, recipe, cache.converted(checkpoint, spec.precision), threads)
        log.info("Running %s on the reference engine", checkpoint.name)
        return ReferenceEngine(spec, checkpoint, threads)
    except (OSError, RuntimeError, ValueError) as error:
        raise ModelUnavailable(f"Cannot load {checkpoint.name}: {error}") from error
