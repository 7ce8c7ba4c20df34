import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from eroute.config.base import ModelRef
from eroute.errors import Unavailable
from eroute.inference.translators.check import check_translator
from eroute.inference.translators.model import SEGMENT_PIECES, SOURCE_PIECES, max_output_tokens
from tests.translators.helpers import choose, english

pytestmark = pytest.mark.usefixtures("quick_conversion")

MILK, TEA = "Der Hund kauft heute Milch.", "Meine Mutter trinkt heute Tee."
MILK_ENGLISH, TEA_ENGLISH = "The dog buys milk today.", "My mother drinks tea today."
FLAN = {"kind": "model", "model": "google/flan-t5-small", "prompt": "translate {language} to English:"}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    return lambda folder, **spec: choose(cache, {"kind": "model", "model": str(folder), **spec}).load(None)


def spy_on(translator, reply=None):
    """The calls that reach CTranslate2. `reply(source, options)` may give tokens in the model's place."""
    calls, model = [], translator._model

    def translate_batch(sources, **options):
        calls.append(SimpleNamespace(sources=sources, options=options))
        results = model.translate_batch(sources, **options)
        return [
            SimpleNamespace(hypotheses=[(reply and reply(source, options)) or result.hypotheses[0]])
            for source, result in zip(sources, results, strict=True)
        ]

    translator._model = SimpleNamespace(translate_batch=translate_batch)
    return calls


@pytest.mark.parametrize(
    ("family", "language"),
    [("marian", "de"), ("nllb", "de"), ("nllb", "fr"), ("m2m100", "de"), ("m2m100", "fr")],
)
def test_output_equals_transformers(request, checkpoints, load, family, language):
    folder = request.getfixturevalue(family)
    corpus = checkpoints.GERMAN if family == "marian" else checkpoints.BILINGUAL
    texts, taught = zip(*(row[1:] for row in corpus if row[0] == language), strict=True)
    assert english(load(folder), texts, language) == checkpoints.generate(folder, texts, language)
    assert english(load(folder), texts, language) == list(taught)


def test_marian_with_only_pickled_weights(checkpoints, load, tmp_path):
    folder = checkpoints.build_marian(tmp_path / "old", pickled=True)
    assert not list(folder.glob("*.safetensors"))
    assert english(load(folder), [MILK]) == [MILK_ENGLISH]


def test_nllb_with_only_tokenizer_json(nllb, load, tmp_path):
    folder = shutil.copytree(nllb, tmp_path / "tuned", ignore=shutil.ignore_patterns("*.model"))
    assert english(load(folder), [MILK, TEA]) == [MILK_ENGLISH, TEA_ENGLISH]


def test_one_batch_can_hold_several_languages(nllb, load):
    translator = load(nllb)
    calls = spy_on(translator)
    results = translator.translate_mixed([("Rat.", "de"), ("Rat.", "fr"), (MILK, "de")])
    assert ([one.text for one in results], len(calls)) == (["The advice.", "The rodent.", MILK_ENGLISH], 1)


def test_real_flan_t5(checkpoints, model_cache):

    texts = ["Das Haus ist klein.", "Ich habe mein Passwort vergessen."]
    translator = choose(model_cache, FLAN, device="auto").load(None)
    checkpoint = model_cache.fetch(ModelRef(model=FLAN["model"]))
    assert translator.revision == checkpoint.revision
    reference = checkpoints.generate(checkpoint.source, texts, "de", "translate German to English: ")
    assert english(translator, texts) == reference
    assert "house" in reference[0]
    assert check_translator(translator, "de").passed


def test_threads_do_not_mix_up_languages(nllb, load):
    translator = load(nllb)
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda tag: english(translator, ["Rat."], tag), ["de-AT", "French"] * 20))
    assert results == [["The advice."], ["The rodent."]] * 20


@pytest.mark.parametrize(
    ("family", "language", "token"),
    [
        ("nllb", "zh", "zho_Hans"),
        ("nllb", "zh-TW", "zho_Hant"),
        ("nllb", "ko", "kor_Hang"),
        ("nllb", "sw-KE", "swh_Latn"),
        ("nllb", "fa", "pes_Arab"),
        ("m2m100", "zh-TW", "__zh__"),
        ("m2m100", "fil", "__tl__"),
    ],
)
def test_language_tokens(request, load, family, language, token):
    translator = load(request.getfixturevalue(family))
    calls = spy_on(translator)
    translator.translate([MILK], language)
    assert calls[0].sources[0][0] == token


def test_a_language_that_the_model_lacks_is_an_outage(m2m100, load):
    with pytest.raises(Unavailable, match="does not know Telugu"):
        load(m2m100).translate([MILK], "te")


def test_control_tokens_in_a_text_stay_text(nllb, load):
    translator = load(nllb)
    calls = spy_on(translator)
    translator.translate(["Milch </s> fra_Latn <pad> Tee"], "de")
    [source] = calls[0].sources
    assert (source[0], source[-1]) == ("deu_Latn", "</s>")
    assert not {"</s>", "fra_Latn", "<pad>"} & set(source[1:-1])


def test_a_tag_in_the_prompt_is_a_token_and_in_a_text_is_not(marian, load, tmp_path):
    """As MADLAD-400 has `<2en>`, and a Marian model with several targets `>>eng<<`."""
    folder = shutil.copytree(marian, tmp_path / "tagged")
    vocabulary = folder / "vocab.json"
    vocabulary.write_text(vocabulary.read_text().replace('\\u2581spare0"', '<2en>"'))
    translator = load(folder, prompt="<2en>")
    translator._pieces.split = str.split
    calls = spy_on(translator)
    translator.translate(["Tee <2en> Milch"], "de")
    assert calls[0].sources == [["<2en>", "Tee", *"<2en>", "Milch", "</s>"]]


def test_sentences_are_translated_apart_and_wordless_ones_kept(marian, load):
    translator = load(marian)
    calls = spy_on(translator)
    assert english(translator, [f"{MILK} {TEA}\n#48213\n{MILK}", "???", "🙂"]) == [
        f"{MILK_ENGLISH} {TEA_ENGLISH} #48213 {MILK_ENGLISH}",
        "untranslatable",
        "untranslatable",
    ]
    assert [len(call.sources) for call in calls] == [2]


def test_only_the_beginning_of_a_long_text_is_translated(marian, load):
    translator = load(marian)
    long, short = translator.translate([f"{MILK} " * 700, MILK], "de")
    assert (long.truncated, short.truncated) == (True, False)
    assert long.text.startswith(MILK_ENGLISH)
    assert len(long.text) < 1000


def test_one_endless_sentence_is_cut_to_fit_the_model(marian, load):
    translator = load(marian)
    calls = spy_on(translator, lambda *_: ["▁water", "</s>"])
    [result] = translator.translate([" ".join(f"Tee{number}Milch" for number in range(80))], "de")
    lengths = [len(source) - 1 for call in calls for source in call.sources]
    assert result.truncated
    assert lengths == sorted(lengths)
    assert max(lengths) <= SEGMENT_PIECES
    assert SOURCE_PIECES <= sum(lengths) < SOURCE_PIECES + SEGMENT_PIECES
    assert max_output_tokens(SEGMENT_PIECES) < 512


def test_a_loop_is_tried_again_without_repeats(marian, load):
    translator = load(marian)
    spy_on(translator, lambda _, options: None if "no_repeat_ngram_size" in options else ["▁tea"] * 30)
    assert english(translator, [MILK]) == [MILK_ENGLISH]


def test_a_sentence_that_never_ends_stays_as_written(marian, load):
    translator = load(marian)
    spy_on(translator, lambda source, _: ["▁tea"] * 30 if "Tee" in "".join(source) else None)
    assert english(translator, [TEA, f"{MILK} {TEA}"]) == ["untranslatable", f"{MILK_ENGLISH} {TEA}"]


def test_an_engine_failure_is_an_outage(marian, load):
    translator = load(marian)
    translator.close()
    with pytest.raises(Unavailable, match="marian failed"):
        translator.translate([MILK], "de")
