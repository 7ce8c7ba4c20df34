"""Heads on the real multilingual encoder and the sample's tickets."""

import random
from itertools import cycle

import numpy as np
import pytest

from eroute.config.tasks import Encoders
from eroute.demo.tickets import read_tickets
from eroute.inference.batching import Priority
from eroute.inference.encoders.encoder import Classifier, Encoder
from eroute.inference.encoders.engines import EncoderSpec, load_engine
from eroute.paths.training import learn

TICKETS = read_tickets()
HELD_OUT = [ticket for ticket in TICKETS if ticket.held_out]
LABELS = sorted({ticket.label for ticket in TICKETS})
NAMES = [label.replace("_", " ") for label in LABELS]


@pytest.fixture(scope="module")
def encoder(model_cache):
    return Encoder(
        "test", load_engine(EncoderSpec(Encoders().direct, "auto", "int8", "auto"), None, model_cache, 2)
    )


def classifier_of(encoder, counts, languages=("en",), names=NAMES, multilingual=True):
    """`counts` are the tickets to learn from, for each label."""
    rows = [
        (ticket.texts[language], label, language)
        for label, count in enumerate(counts)
        for ticket in [one for one in TICKETS if one.label == LABELS[label] and not one.held_out][:count]
        for language in languages
    ]
    columns = zip(*rows, strict=True) if rows else ([], [], [])
    return Classifier(LABELS, encoder, learn(encoder.embed, names, *columns, multilingual=multilingual))


def accuracy(classifier, languages=("en", "de", "es")):
    texts = [ticket.texts[language] for language in languages for ticket in HELD_OUT]
    labels = [ticket.label for ticket in HELD_OUT] * len(languages)
    return np.mean(np.array(classifier.predict(texts, Priority.BULK)) == labels)


@pytest.fixture(scope="module")
def trained(encoder):
    return classifier_of(encoder, [14] * 6)


def test_with_names_alone_a_score_is_the_cosine(encoder):
    classifier, text = classifier_of(encoder, [0] * 6), "I was charged twice"
    [encoded] = classifier.score([text], Priority.BULK)
    assert np.array_equal(encoded.values, encoder.embed(NAMES) @ encoder.embed([text])[0])
    assert classifier.head.confidence(encoded.values, "en") is None


def test_examples_help_and_uneven_ones_do_not_swallow_the_other_labels(encoder, trained):
    names = accuracy(classifier_of(encoder, [0] * 6))
    assert accuracy(trained) > names + 0.05
    for counts in ([1] * 6, [14, 0, 0, 0, 0, 0], [14, 14, 14, 0, 0, 0], [14, 3, 1, 0, 14, 1]):
        assert accuracy(classifier_of(encoder, counts)) > names - 0.03


def test_codes_do_nearly_as_well_as_names(encoder, trained):
    coded = classifier_of(encoder, [14] * 6, names=[f"{code:02}" for code in range(6)], multilingual=False)
    assert accuracy(coded) > accuracy(trained) - 0.05


def test_an_off_topic_text_scores_below_real_tickets(encoder, trained):
    texts = ["Simmer the lentils with onion and cumin, then blend the soup."]
    texts += [ticket.texts["en"] for ticket in HELD_OUT]
    for classifier, min_score in ((classifier_of(encoder, [0] * 6), 0.2), (trained, 0.3)):
        soup, *real = classifier.score(texts, Priority.BULK)
        assert soup.values.max() < min_score < np.quantile([one.values.max() for one in real], 0.1)
    assert trained.head.confidence(soup.values, "en") < 0.5
    assert np.median([trained.head.confidence(one.values, "en") for one in real]) > 0.9


def test_confidence_and_cross_validation_hold_on_new_tickets(encoder):
    """Each ticket is learned in one language, as in an export. One draw of so few is noisy, so there are eight."""
    languages, validated, chances, right = list(TICKETS[0].texts), [], [], []
    for seed in range(8):
        shuffled = random.Random(seed).sample(TICKETS, len(TICKETS))
        new, past = shuffled[:20], shuffled[20:]
        rows = [(one.texts[tag], LABELS.index(one.label), tag) for one, tag in zip(past, cycle(languages))]
        head = learn(encoder.embed, NAMES, *zip(*rows, strict=True), multilingual=True)
        validated += list(head.out_of_fold.right)
        for tag in languages:
            scored = Classifier(LABELS, encoder, head).score([one.texts[tag] for one in new], Priority.BULK)
            chances += [head.confidence(one.values, tag) for one in scored]
            right += [LABELS[got.values.argmax()] == one.label for got, one in zip(scored, new, strict=True)]
    assert [np.mean(chances), np.mean(validated)] == pytest.approx([np.mean(right)] * 2, abs=0.07)
