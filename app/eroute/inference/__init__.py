"""Encoders, classifiers, translators and the queues in front of them."""

from eroute.cpus import prefer_wide_vectors

# Before any model is loaded, since CTranslate2 reads its setting once.
prefer_wide_vectors()
