"""Linear maps that damp the directions in which embeddings show a text's language and not its label."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from eroute.inference.encoders.engines import Vectors
from eroute.paths.prototypes import Embed

# Chosen on discovery data.
_GARBLED_WORDS = 0.6
_NOISE_SAMPLES = 768
_DAMPING_OF_NOISE = 0.3
_DAMPING_OF_LANGUAGES = 0.5
_ROWS_TO_PLACE_LANGUAGES = 500


def noise_lens(embed: Embed, texts: Sequence[str], embeddings: Vectors, strength: float) -> Vectors:
    """Damps the directions in which embeddings move when words turn into ones that the encoder does not know.

    A half-known language strays from the examples in the same directions.
    """
    generator = random.Random(0)

    def garble(word: str) -> str:
        if generator.random() > _GARBLED_WORDS:
            return word
        return "".join(sorted(word, key=lambda _: generator.random()))

    picks = [index % len(texts) for index in range(_NOISE_SAMPLES)]
    noise = embed([" ".join(map(garble, texts[index].split())) for index in picks]) - embeddings[picks]
    return _damping(noise, noise, _DAMPING_OF_NOISE * strength)


def language_lens(embeddings: Vectors, labels: NDArray[np.intp], languages: NDArray[np.str_]) -> Vectors:
    """Damps the directions in which languages differ within a label, so one that has its own labels keeps them."""
    within_labels = embeddings - _means(embeddings, labels)
    shifts = _means(within_labels, np.unique(languages, return_inverse=True)[1])
    # With few rows the shifts are mostly those rows' own noise, and damping it would flatter cross-validation.
    strength = _DAMPING_OF_LANGUAGES / (1 + (_ROWS_TO_PLACE_LANGUAGES / len(labels)) ** 2)
    return _damping(shifts, within_labels, strength)


def _means(vectors: Vectors, owners: NDArray[np.intp]) -> Vectors:
    """For each row, the mean of its owner's rows."""
    sums = np.zeros((owners.max() + 1, vectors.shape[1]))
    np.add.at(sums, owners, vectors)
    return np.asarray(sums[owners] / np.bincount(owners)[owners, None], np.float32)


def _damping(noise: Vectors, scale: Vectors, strength: float) -> Vectors:
    """A direction shrinks with the variance of `noise` along it, relative to that of `scale` along most."""
    variances, directions = np.linalg.eigh(noise.T.astype(np.float64) @ noise)
    typical = max(np.square(scale).sum(dtype=np.float64) / scale.shape[1], 1e-12)
    damping = (1 + strength * variances.clip(0) / typical) ** -0.5
    return np.asarray(directions * damping @ directions.T, np.float32)
