import os
import shutil
import signal
import subprocess
from contextlib import closing

import pytest

from eroute.errors import Unavailable
from eroute.inference.translators import apertium
from eroute.inference.translators.check import check_translator
from tests.support.programs import require
from tests.translators.helpers import choose, english


def require_mode(mode=""):
    require(shutil.which("apertium"), "Apertium")
    modes = subprocess.run(["apertium", "-l"], capture_output=True, text=True, check=False).stdout
    require(mode in modes, f"Apertium's {mode}")


@pytest.fixture
def load(tmp_path):
    def load(language):
        choice = choose(tmp_path, "apertium", language)
        require_mode(choice.identity["mode"])
        return closing(choice.load(None))

    return load


@pytest.fixture
def load_stand_in(tmp_path, monkeypatch):
    """Loads Icelandic with a shell command in the place of its pipeline."""

    def load(script):
        monkeypatch.setattr(apertium, "_pipeline_script", lambda _: script)
        return closing(choose(tmp_path, "apertium", "is").load(None))

    return load


@pytest.mark.parametrize("language", ["is", "es", "ca"])
def test_known_sentence(load, language):
    with load(language) as translator:
        assert check_translator(translator, language).passed


def test_equals_the_apertium_command(load):
    texts = [
        "el perro come",
        "Hola. ¿Dónde está mi casa?",
        r"la casa [roja] ^a$ b/c a@b.es <x> {y} \ ~ *z fin",
    ]
    with load("es") as translator:
        ours = english(translator, texts, "es")
    for text, translation in zip(texts, ours, strict=True):
        done = subprocess.run(
            ["apertium", "-u", "spa-eng"], input=text, capture_output=True, encoding="utf-8", check=True
        )
        assert translation.split() == done.stdout.split()


def test_odd_texts_do_not_disturb_their_neighbours(load):
    texts = ["perro\\", "perro [[", "perro\0\n\uffff gato", "???", "perro " * 3000, "el gato"]
    with load("es") as translator:
        results = translator.translate(texts, "es")
    assert ["dog" in result.text.lower() for result in results] == [True, True, True, False, True, False]
    assert (results[3].problem, results[4].truncated) == ("untranslatable", True)
    assert results[5].text.lower() == "the cat"


def test_a_dead_pipeline_is_restarted(load):
    with load("es") as translator:
        before = english(translator, ["el gato"], "es")
        os.killpg(translator._pipeline._process.pid, signal.SIGKILL)
        assert english(translator, ["el gato"], "es") == before


@pytest.mark.parametrize("fault", ["exit", "sleep 60"])
def test_a_text_that_breaks_the_pipeline_is_untranslatable(load_stand_in, monkeypatch, fault):
    monkeypatch.setattr(apertium, "TIMEOUT_SECONDS", 1)
    echo = f"""while read -rd '' text; do [[ $text = eitur* ]] && {fault}; printf '%s\\0' "$text"; done"""
    with load_stand_in(echo) as translator:
        assert english(translator, ["einn", "eitur", "tveir"], "is") == ["einn", "untranslatable", "tveir"]


def test_a_pipeline_that_never_works_is_an_outage(load_stand_in):
    with pytest.raises(Unavailable, match="does not answer"):
        load_stand_in("exit 1")


def test_a_missing_program_names_the_packages(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unavailable, match="apt install apertium apertium-eng-spa"):
        choose(tmp_path, "apertium", "es").load(None)


def test_a_missing_mode_names_its_package(tmp_path, monkeypatch):
    require_mode()
    monkeypatch.setenv("APERTIUM_DATADIR", str(tmp_path))
    with pytest.raises(Unavailable, match=r"no mode isl-eng.*apt install apertium-isl-eng"):
        choose(tmp_path, "apertium", "is").load(None)
