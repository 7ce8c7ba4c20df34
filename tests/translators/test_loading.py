import json
import shutil
import subprocess
import sys

import ctranslate2
import pytest

from eroute.errors import ModelUnavailable
from eroute.inference import model_cache
from eroute.inference.translators.catalogue import listing
from eroute.inference.translators.check import check_translator
from tests.translators.helpers import choose


def own(folder):
    return {"kind": "model", "model": str(folder)}


def as_downloaded(folder, cache, model):
    """Put a checkpoint where the cache keeps the Hub's, and return its home."""
    home = cache / model.replace("/", "--") / (listing(model).revision or "resolved")
    shutil.copytree(folder, home / "source")
    return home


def scramble_vocabulary(folder):
    tokens = list(json.loads((folder / "vocab.json").read_text()))
    tokens[2:-1] = reversed(tokens[2:-1])
    (folder / "vocab.json").write_text(json.dumps({token: index for index, token in enumerate(tokens)}))


def conversions(cache):
    return [path.name for pattern in ("int8", "converting-*") for path in cache.rglob(pattern)]


SERVER = """
import sys
from pathlib import Path
from tests.translators.helpers import choose, english

choice = choose(Path(sys.argv[1]), "opus-mt")
assert not {"ctranslate2", "sentencepiece", "httpx", "huggingface_hub"} & sys.modules.keys()
print(*english(choice.load(None), ["Der Hund kauft heute Milch."]))
assert not {"torch", "transformers"} & sys.modules.keys()
"""


def test_opus_mt_converts_and_serves_without_importing_torch(marian, tmp_path, pytestconfig):
    as_downloaded(marian, tmp_path, "Helsinki-NLP/opus-mt-de-en")
    command = [sys.executable, "-c", SERVER, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath, check=False)
    assert done.stdout == "The dog buys milk today.\n", done.stderr
    assert done.returncode == 0, done.stderr
    assert conversions(tmp_path) == ["int8"]
    assert choose(tmp_path, "opus-mt").download_mb == 0


@pytest.mark.usefixtures("quick_conversion")
class TestFreshConversion:
    def test_nllb_says_that_it_is_non_commercial(self, nllb, tmp_path, caplog):
        home = as_downloaded(nllb, tmp_path, "facebook/nllb-200-distilled-600M")
        translator = choose(tmp_path, "nllb", "sw").load(None)
        assert "non-commercial" in caplog.text
        assert translator.revision == home.name
        assert check_translator(translator, "fr").passed
        assert check_translator(translator, "zu") is None

    def test_a_catalogue_model_that_yields_nonsense_is_discarded(self, marian, tmp_path):
        scramble_vocabulary(as_downloaded(marian, tmp_path, "Helsinki-NLP/opus-mt-de-en") / "source")
        with pytest.raises(ModelUnavailable, match="discarded: it turns 'Meine Mutter"):
            choose(tmp_path, "opus-mt").load(None)
        assert conversions(tmp_path) == []

    def test_a_users_own_model_is_kept_with_a_warning(self, marian, tmp_path, caplog):
        translator = choose(tmp_path, own(marian), "ja").load(None)
        assert "may not translate well" in caplog.text
        assert not check_translator(translator, "ja").passed

    @pytest.mark.skipif(ctranslate2.get_cuda_device_count() > 0, reason="There is a GPU")
    def test_asking_for_a_gpu_that_is_not_there(self, marian, tmp_path):
        with pytest.raises(ModelUnavailable, match="CUDA"):
            choose(tmp_path, own(marian), device="cuda").load(None)

    def test_an_interrupted_conversion_leaves_no_half_model(self, marian, tmp_path, monkeypatch):
        def interrupted(checkpoint, target, precision):
            target.mkdir()
            (target / "model.bin").write_bytes(b"half")
            raise KeyboardInterrupt

        choice = choose(tmp_path, own(marian))
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(model_cache, "_convert", interrupted)
            choice.load(None)
        assert conversions(tmp_path) == []
        # What kill -9 leaves behind.
        (tmp_path / "folders" / choice.identity["revision"] / "converting-x" / "int8").mkdir(parents=True)
        assert check_translator(choice.load(None), "de").passed
        assert conversions(tmp_path) == ["int8"]


def test_a_failing_conversion_leaves_no_half_model(marian, tmp_path):
    folder = shutil.copytree(marian, tmp_path / "torn")
    (folder / "model.safetensors").write_bytes(b"torn")
    with pytest.raises(ModelUnavailable, match="Cannot convert torn"):
        choose(tmp_path, own(folder)).load(None)
    assert conversions(tmp_path) == []


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('{"model_type": "bert"}', "is a bert model"),
        ('{"model_type": "t5"}', "needs a prompt"),
        ('{"model_type": "marian"}', "has no tokenizer"),
        ("{", "Cannot load"),
    ],
)
def test_a_folder_that_cannot_work_says_why(tmp_path, config, cause):
    (tmp_path / "config.json").write_text(config)
    with pytest.raises(ModelUnavailable, match=cause):
        choose(tmp_path / "cache", own(tmp_path)).load(None)


def test_a_folder_is_held_to_the_files_that_were_chosen(marian, tmp_path):
    folder = shutil.copytree(marian, tmp_path / "mine")
    choice = choose(tmp_path, own(folder))
    (folder / "notes.txt").write_text("retrained")
    with pytest.raises(ModelUnavailable, match="have changed"):
        choice.load(None)
