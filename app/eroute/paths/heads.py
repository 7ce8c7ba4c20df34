"""From a text and its embedding to a score for each label, and a confidence. `training.learn` makes one."""

from dataclasses import dataclass, fields, is_dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from eroute.errors import ErouteError
from eroute.inference.encoders.engines import Vectors, unit
from eroute.paths.calibration import UNCALIBRATED, Calibration
from eroute.paths.ngrams import NgramWeights
from eroute.paths.validation import OutOfFold

# Part of every fingerprint: raise it when a change to learning or scoring can change an answer.
HEAD_VERSION = 3

_SHARPNESS = 2.0
_BEND = 0.5


class UnreadableHead(ErouteError):
    """A head's file is missing, empty, cut short, corrupt or of another version. Learn the head again."""

    code = "unreadable_head"


@dataclass(frozen=True)
class Correction:
    """What the examples that are near a text, in meaning or in spelling, add to its scores."""

    centres: Vectors
    weights: Vectors
    ngrams: NgramWeights

    def scores(self, embedding: Vectors, text: str) -> Vectors:
        return likeness(embedding, self.centres) @ self.weights + self.ngrams.scores(text)


@dataclass(frozen=True)
class Head:
    """A label's score is the cosine to its prototype, plus the correction. With names alone, only the cosine."""

    prototypes: Vectors
    lens: Vectors | None = None
    """A linear map that embeddings pass through first."""
    correction: Correction | None = None
    calibration: Calibration = UNCALIBRATED
    out_of_fold: OutOfFold | None = None
    """None with names alone."""

    def scores(self, embedding: Vectors, text: str) -> Vectors:
        """From -1 to 1. One text at a time, so that not even rounding depends on its batch."""
        if self.lens is not None:
            embedding = unit(embedding @ self.lens)
        cosines: Vectors = self.prototypes @ embedding
        return bounded(cosines + self.correction.scores(embedding, text)) if self.correction else cosines

    def confidence(self, scores: Vectors, language: str) -> float | None:
        """The chance that the best label is right. None unless enough examples had just this `language`."""
        chance = self.calibration.chances(*best_two(scores), language)
        return None if chance is None else float(chance)

    def save(self, path: Path) -> None:
        """The file is whole or absent, and only its owner can read it."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch) / "head.npz"
            draft.touch(0o600)
            arrays = _flatten(self)
            np.savez(draft, version=HEAD_VERSION, contents=list(arrays), **arrays)
            draft.replace(path)

    @classmethod
    def load(cls, path: Path) -> "Head":
        """Raises UnreadableHead, whatever is wrong with the file."""
        try:
            with ZipFile(path) as archive:
                # Reading an entry whole checks its checksum, which np.load alone can miss.
                def read(name: str) -> Any:
                    return np.load(BytesIO(archive.read(f"{name}.npy")))

                if read("version") != HEAD_VERSION:
                    raise ValueError("it is of another version")
                head: Head = _rebuild(cls, {name: read(name) for name in read("contents").tolist()})
                return head
        except Exception as error:  # zipfile and NumPy raise a dozen types between them
            raise UnreadableHead(f"Cannot read the classifier in {path}: {error}.") from error


_PARTS = {
    "correction": Correction,
    "ngrams": NgramWeights,
    "calibration": Calibration,
    "out_of_fold": OutOfFold,
}


def _flatten(part: Any) -> dict[str, Any]:
    """Its arrays and those of its parts, by dotted names."""
    arrays: dict[str, Any] = {}
    for name, value in vars(part).items():
        if is_dataclass(value):
            arrays |= {f"{name}.{inner}": array for inner, array in _flatten(value).items()}
        elif value is not None:
            arrays[name] = value
    return arrays


def _rebuild(kind: Any, arrays: dict[str, Any]) -> Any:
    values = {}
    for field in fields(kind):
        prefix = f"{field.name}."
        inner = {
            name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)
        }
        values[field.name] = _rebuild(_PARTS[field.name], inner) if inner else arrays.get(field.name)
    return kind(**values)


def likeness(embeddings: Vectors, centres: Vectors) -> Vectors:
    similarity: Vectors = np.exp(_SHARPNESS * (embeddings @ centres.T - 1))
    return similarity


def bounded(scores: Vectors) -> Vectors:
    """Leaves low scores as they are, and bends the others towards 1 or -1 without changing their order."""
    straight = np.minimum(np.maximum(scores, -_BEND), _BEND)
    excess = scores - straight
    return np.asarray(straight + excess / (1 + np.abs(excess) / (1 - _BEND)), np.float32)


def best_two(scores: Vectors) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The best score and the second, as they were before `bounded`."""
    top = np.partition(scores, -2)[..., -2:].astype(np.float64)
    straight = np.minimum(np.maximum(top, -_BEND), _BEND)
    excess = top - straight
    top = straight + excess / np.maximum(1 - np.abs(excess) / (1 - _BEND), 1e-6)
    return top[..., 1], top[..., 0]
