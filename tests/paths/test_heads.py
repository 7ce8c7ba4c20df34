"""Learning, on a made-up encoder that knows English and is lost in Swahili."""

import random
import string
import zlib
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eroute.inference.encoders.engines import unit
from eroute.paths import heads, training
from eroute.paths.heads import Head, UnreadableHead, best_two, bounded
from eroute.paths.keywords import Keywords
from eroute.paths.lenses import language_lens
from eroute.paths.ngrams import buckets_of, presence
from eroute.paths.repeats import repeat_groups
from eroute.paths.ridge import Ridge
from eroute.paths.training import learn
from eroute.paths.validation import Cut, OutOfFold, precision_cut

NAMES = ["billing", "login", "shipping", "refund"]
SWAHILI = ["malipo", "kuingia", "usafirishaji", "marejesho"]


@cache
def vector_of(text):
    noise = np.random.default_rng(zlib.crc32(text.encode("utf-8", "replace"))).normal(size=24)
    meaning = [name in text for name in NAMES] + [0] * 20
    return unit(np.array(meaning) + (text not in NAMES) * 0.4 * noise)


def embed(texts):
    return np.array([vector_of(text) for text in texts])


def gibberish(generator, words):
    return " ".join("".join(generator.choices(string.ascii_lowercase, k=6)) for _ in range(words))


def tickets(count, language="en", seed=0):
    generator, words = random.Random(f"{language} {seed}"), SWAHILI if language == "sw" else NAMES
    return [(f"{gibberish(generator, 3)} {words[row % 4]}", row % 4, language) for row in range(count)]


def head_of(rows, **options):
    return learn(embed, NAMES, *zip(*rows, strict=True), **{"multilingual": False} | options)


def scores_of(head, rows):
    return np.array([head.scores(vector_of(text), text) for text, _, _ in rows])


def right_of(head, rows):
    return scores_of(head, rows).argmax(axis=1) == [label for _, label, _ in rows]


@pytest.fixture(scope="module")
def head():
    return head_of(tickets(600) + tickets(80, "sw") + tickets(3, "de"))


def test_ngrams_learn_a_language_that_the_encoder_does_not_know(head):
    swahili = tickets(200, "sw", seed=1)
    assert right_of(head_of(tickets(600)), swahili).mean() < 0.4
    assert right_of(head, swahili).mean() > 0.9


def test_an_exports_one_off_labels_do_not_switch_the_ngrams_off():
    names = NAMES + [f"code {number}" for number in range(20)]
    one_offs = [(text, 4 + number, "en") for number, (text, _, _) in enumerate(tickets(20, seed=2))]
    rows = tickets(900) + tickets(80, "sw") + one_offs
    head = learn(embed, names, *zip(*rows, strict=True), multilingual=False)
    assert right_of(head, tickets(200, "sw", seed=1)).mean() > 0.6


def test_cross_validation_and_confidence_hold_on_new_texts(head):
    new, results = tickets(2000, seed=1), head.out_of_fold
    right = right_of(head, new)
    confidence = np.array([head.confidence(scores, "en") for scores in scores_of(head, new)])
    assert 0.8 < right.mean() < 0.99
    assert results.right[results.languages == "en"].mean() == pytest.approx(right.mean(), abs=0.03)
    for part in np.array_split(confidence.argsort(), 4):
        assert confidence[part].mean() == pytest.approx(right[part].mean(), abs=0.06)
    cut = precision_cut({"en": results}, 0.98)
    assert cut.coverage > 0.3
    assert right[confidence >= cut.confidence].mean() > 0.965


def test_no_confidence_without_enough_rows_of_the_language(head):
    [scores] = scores_of(head, tickets(1, seed=1))
    assert [head.confidence(scores, one) is None for one in ("en", "sw", "de", "fr")] == [
        False,
        False,
        True,
        True,
    ]
    assert np.array_equal(np.isnan(head.out_of_fold.confidence), head.out_of_fold.languages == "de")
    assert head_of(tickets(12) * 10).confidence(scores, "en") is None


def test_near_repeats_do_not_flatter_the_cross_validation():
    generator = random.Random(0)
    unlearnable = [(gibberish(generator, 10), generator.randrange(4)) for _ in range(100)]
    endings = ["", " thanks", " #4711", "!!"]
    rows = [(text + ending, label, "en") for text, label in unlearnable for ending in endings]
    assert head_of(rows).out_of_fold.right.mean() < 0.4
    assert head_of(rows, groups=range(len(rows))).out_of_fold.right.mean() > 0.9


def test_a_keyword_counts_for_more_than_a_filler_or_a_templates_word():
    rows = [(f"tafadhali {text}", label) for text, label, _ in tickets(80, "sw")] + [("zzzzz", 0)] * 20
    texts, labels = zip(*rows, strict=True)
    stress = Keywords(presence(texts), np.array(labels), np.arange(100).clip(max=80)).of_all
    keyword, filler, template, unseen = (
        np.median(stress[buckets_of(word)]) for word in ("malipo", "tafadhali", "zzzzz", "qqqqq")
    )
    assert keyword > 2 * unseen > 4 * filler
    assert template == unseen


def test_chance_keywords_do_not_flatter_the_cross_validation():
    generator = random.Random(0)
    words = gibberish(generator, 400).split()
    rows = [(" ".join(generator.sample(words, 5)), generator.randrange(4), "sw") for _ in range(800)]
    assert head_of(rows).out_of_fold.right.mean() == pytest.approx(0.25, abs=0.05)


def test_what_sets_languages_apart_is_damped_unless_it_is_their_labels():
    generator, languages = np.random.default_rng(0), np.array(["en", "sw"] * 1000)
    embeddings = (generator.normal(size=(2000, 8)) + 4 * np.eye(8)[0] * (languages == "sw")[:, None]) / 4
    shared, own = np.arange(2000) // 2 % 4, np.arange(2000) % 2
    kept = np.diag(language_lens(embeddings, shared, languages))
    assert kept[0] < 0.7 < 0.99 < kept[1:].min()
    assert np.allclose(language_lens(embeddings, own, languages), np.eye(8), atol=1e-4)
    assert np.allclose(language_lens(embeddings, shared, np.array(["en"] * 2000)), np.eye(8), atol=1e-4)


def test_the_chance_differences_of_a_few_rows_are_not_damped():
    noise, rows = np.random.default_rng(0).normal(size=(80, 384)), np.arange(80)
    lens = language_lens(noise, rows // 20, np.array(["en", "de", "sw", "fr"] * 20))
    assert np.linalg.eigvalsh(lens).min() > 0.95


def test_a_shared_signature_makes_no_repeat():
    generator = random.Random(0)
    signature = gibberish(generator, 30)
    texts = [f"{gibberish(generator, 6)} {signature}" for _ in range(300)]
    groups = repeat_groups([*texts, f"Re: {texts[0].upper()}", "", "12"])
    assert len(set(groups[:300])) == 300
    assert groups[300] == groups[0]


def test_leaving_out_in_closed_form_equals_learning_again():
    generator = np.random.default_rng(0)
    points, targets = unit(generator.normal(size=(60, 8))), generator.normal(size=(60, 3))
    kernel, group = heads.likeness(points, points[:20]), np.array([40, 50, 59])
    kept = np.delete(np.arange(60), group)
    whole = Ridge(kernel.__getitem__, targets.__getitem__, 60, np.arange(20))
    again = Ridge(kernel[kept].__getitem__, targets[kept].__getitem__, 57, np.arange(20))
    for asked in (kernel[[3, *group]], generator.random((4, 20))):
        assert np.allclose(whole.left_out([np.array([3]), group], asked)[1:], asked[1:] @ again.weights)


def test_a_wrong_label_is_the_most_doubted():
    rows = tickets(100, "sw")
    rows[17] = (rows[17][0], 3, "sw")
    results = head_of(rows).out_of_fold
    assert (results.scores - results.label_scores).argmax() == 17


def test_the_order_of_the_examples_changes_nothing():
    rows = tickets(60) + tickets(40, "sw")
    one, other = (head_of(order, multilingual=True) for order in (rows, rows[::-1]))
    assert np.array_equal(scores_of(one, rows), scores_of(other, rows))
    assert np.array_equal(one.out_of_fold.confidence, other.out_of_fold.confidence[::-1])


def test_more_rows_than_the_limits_still_learn_a_small_language(monkeypatch):
    monkeypatch.setattr(training, "_MOST_CENTRES", 150)
    monkeypatch.setattr(training, "_MOST_NGRAM_WEIGHTS", 4 * 3000)
    monkeypatch.setattr(training, "_LARGEST_GROUP", 10)
    head = head_of(tickets(600) + tickets(40, "sw") + tickets(1) * 25)
    assert (len(head.correction.centres), len(head.correction.ngrams.buckets)) == (150, 3000)
    assert right_of(head, tickets(200, "sw", seed=1)).mean() > 0.7


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.text(max_size=12), st.integers(0, 3), st.sampled_from(["en", "sw"])), min_size=1),
    st.integers(1, 3),
)
def test_any_examples_give_scores_in_range(rows, copies):
    head = head_of(rows * copies)
    assert np.abs(scores_of(head, [*rows, ("", 0, "en"), ("login " * 5000, 0, "en")])).max() < 1
    assert np.abs(head.out_of_fold.scores).max() < 1


def test_bounding_keeps_low_scores_and_the_order_of_high_ones():
    raw = np.array([-3, -0.2, 0.3, 0.9, 1.2, 1.3, 4], np.float32)
    scores = bounded(raw)
    assert np.array_equal(scores[1:3], raw[1:3])
    assert (np.diff([-1, *scores.round(4), 1]) > 0).all()
    assert best_two(scores) == pytest.approx((4, 1.3), abs=1e-4)


def results_of(*rows):
    languages, confidence, right = map(np.array, zip(*rows, strict=True))
    blank = np.zeros(len(rows), np.intp)
    return OutOfFold(languages, blank, blank, 1 - right, blank, blank, confidence)


def test_the_cut_of_a_mix_takes_each_language_from_its_own_path():
    direct = results_of(("en", 0.99, 1), ("en", 0.9, 1), ("en", 0.5, 0), ("sw", 0.95, 0), ("xx", np.nan, 1))
    wide = results_of(("en", 0.99, 0), ("sw", 0.92, 1))
    assert precision_cut(direct, 0.9) == Cut(0.99, 1 / 5, 1)
    assert precision_cut({"en": direct, "sw": wide, "xx": direct}, 0.9) == Cut(0.9, 3 / 5, 1)
    assert precision_cut({"en": wide}, 0.9) is None
    assert precision_cut({"xx": direct}, 0.9) is None


def test_a_cut_splits_no_tie_and_does_not_count_on_luck():
    assert precision_cut(results_of(("en", 0.95, 1), ("en", 0.95, 0)), 0.9) is None
    assert precision_cut(results_of(("en", 0.95, 1), ("en", 0.6, 1)), 0.9).confidence == 0.95


def test_a_saved_head_answers_the_same_and_holds_no_words(tmp_path):
    rows, file = tickets(40) + tickets(20, "sw"), tmp_path / "heads" / "one.npz"
    for head in (Head(embed(NAMES)), head_of(rows, multilingual=True)):
        head.save(file)
        loaded, scores = Head.load(file), scores_of(head, rows)
        assert np.array_equal(scores_of(loaded, rows), scores)
        assert loaded.confidence(scores[0], "sw") == head.confidence(scores[0], "sw")
    assert precision_cut(loaded.out_of_fold, 0.7) == precision_cut(head.out_of_fold, 0.7) is not None
    assert not any("malip".encode(code) in file.read_bytes() for code in ("utf-8", "utf-32-le"))
    assert list(file.parent.iterdir()) == [file]
    assert file.stat().st_mode & 0o077 == 0


def test_a_damaged_file_raises_one_error_or_is_read_right(tmp_path, monkeypatch):
    rows, file = tickets(4), tmp_path / "head.npz"
    with pytest.raises(UnreadableHead):
        Head.load(file)
    head = head_of(rows)
    head.save(file)
    whole = file.read_bytes()
    for at in range(0, len(whole), 97):
        file.write_bytes(whole[:at])
        with pytest.raises(UnreadableHead):
            Head.load(file)
        file.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        try:
            loaded = Head.load(file)
        except UnreadableHead:
            continue
        assert np.array_equal(scores_of(loaded, rows), scores_of(head, rows))
    file.write_bytes(whole)
    monkeypatch.setattr(heads, "HEAD_VERSION", heads.HEAD_VERSION + 1)
    with pytest.raises(UnreadableHead, match="another version"):
        Head.load(file)
