"""Character n-grams, which carry a language that the encoder does not know. Only their hashes are kept."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from eroute.inference.encoders.engines import Vectors
from eroute.text.plain import name_key

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BITS = 20
_BUCKETS = 2**_BITS
_LONGEST = 5
_CHARACTERS_READ = 600  # about as far as an encoder reads
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def buckets_of(text: str) -> NDArray[np.intp]:
    """The hashes of a text's 2- to 5-grams: distinct, sorted, and never none.

    scikit-learn's HashingVectorizer is too slow for one text at a time.
    """
    spaced = f" {name_key(text[:_CHARACTERS_READ])} "
    characters = np.frombuffer(spaced.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64)
    hashes, found = characters * _MIXER, []
    for last in range(1, _LONGEST):
        hashes = (hashes[:-1] ^ characters[last:]) * _MIXER
        found.append(hashes)
    buckets = (np.concatenate(found) >> np.uint64(64 - _BITS)).astype(np.intp)
    buckets.sort()
    first = np.empty(len(buckets), np.bool_)
    first[0], first[1:] = True, buckets[1:] != buckets[:-1]
    return buckets[first]


def presence(texts: Sequence[str]) -> "csr_array":
    """A row for each text, with a 1 in each of its buckets."""
    from scipy.sparse import csr_array

    rows = [buckets_of(text).astype(np.int32) for text in texts]
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csr_array((np.ones(starts[-1], np.float32), np.concatenate(rows), starts), (len(rows), _BUCKETS))


def rarity(present: "csr_array") -> Vectors:
    """Each bucket's inverse document frequency."""
    return np.asarray(1 + np.log((1 + present.shape[0]) / (1 + present.sum(axis=0))), np.float32)


def scaled(present: "csr_array", of_rows: Vectors, of_columns: Vectors) -> "csr_array":
    from scipy.sparse import diags_array

    return diags_array(of_rows) @ present @ diags_array(of_columns)


@dataclass(frozen=True)
class NgramWeights:
    buckets: NDArray[np.intp]
    """Sorted."""
    weights: Vectors
    """For each bucket, what it adds to each label."""

    def scores(self, text: str) -> Vectors:
        found = buckets_of(text)
        places = self.buckets.searchsorted(found)
        known = places[self.buckets.take(places, mode="clip") == found]
        scores: Vectors = self.weights.take(known, axis=0).sum(axis=0) / math.sqrt(len(found))
        return scores


class NgramFeatures:
    """The examples' n-grams, scaled so that a dot product says how alike two texts are."""

    def __init__(self, present: "csr_array", need: Vectors, centres: NDArray[np.intp], most: int) -> None:
        """`need` is how much each row's n-grams count. Of the buckets in the centres, the `most` common stay.

        A bucket counts as much as the rows that have it, so scoring needs no language.
        """
        rows_with = present.sum(axis=0)
        candidates = np.flatnonzero(present[centres].sum(axis=0))
        common = np.argsort(-rows_with[candidates], kind="stable")[:most]
        self._buckets = np.sort(candidates[common]).astype(np.intp)
        rare = rarity(present)
        typical = np.sqrt(np.average(rare**2, weights=rows_with))
        self._scales = (rare / typical * np.sqrt(need @ present / rows_with.clip(1)))[self._buckets]
        self.present = present[:, self._buckets]
        """Of the buckets that stay. A `stress` below has a weight for each of those."""
        self._rows = scaled(self.present, 1 / np.sqrt(present.sum(axis=1)), self._scales)
        self._columns = self._rows.T.tocsr()
        self._centres = self._rows[centres].T.tocsr()

    def likeness(self, rows: NDArray[np.intp], stress: Vectors) -> Vectors:
        """Of each of these rows to each centre."""
        return np.asarray((self._stressed(rows, stress) @ self._centres).toarray())

    def votes(self, rows: NDArray[np.intp], stress: Vectors, ballots: "csr_array") -> Vectors:
        """For each of these rows, the sum of all rows' ballots, each weighted by its likeness."""
        return _centred(self._stressed(rows, stress) @ (self._columns @ ballots))

    def weights(self, of_centres: Vectors, stress: Vectors, ballots: "csr_array") -> NgramWeights:
        """Gives any text `likeness @ of_centres` plus its votes, with no need of the examples' texts."""
        summed = self._centres @ of_centres + _centred(self._columns @ ballots)
        return NgramWeights(self._buckets, np.asarray((self._scales * stress)[:, None] * summed, np.float32))

    def _stressed(self, rows: NDArray[np.intp], stress: Vectors) -> "csr_array":
        taken = self._rows[rows]
        taken.data *= stress[taken.indices]
        return taken


def _centred(votes: "csr_array") -> Vectors:
    """Or an off-topic text would gain on every label, from the n-grams that all texts have."""
    dense = votes.toarray()
    return np.asarray(dense - dense.mean(axis=1, keepdims=True), np.float32)
