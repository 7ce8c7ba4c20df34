import pytest

from eroute.inference import convert, model_cache


def pytest_configure(config):
    # MarianTokenizer asks for a normaliser that it never calls.
    config.addinivalue_line("filterwarnings", "ignore:Recommended. pip install sacremoses")


@pytest.fixture(scope="session")
def checkpoints():
    """Imported late, so that tests which need no torch do not wait for it."""
    from tests.support import checkpoints

    return checkpoints


@pytest.fixture(scope="session")
def marian(checkpoints, tmp_path_factory):
    return checkpoints.build_marian(tmp_path_factory.mktemp("hub") / "marian")


@pytest.fixture(scope="session")
def nllb(checkpoints, tmp_path_factory):
    return checkpoints.build_nllb(tmp_path_factory.mktemp("hub") / "nllb")


@pytest.fixture(scope="session")
def m2m100(checkpoints, tmp_path_factory):
    return checkpoints.build_m2m100(tmp_path_factory.mktemp("hub") / "m2m100")


@pytest.fixture
def quick_conversion(monkeypatch):
    """The real converter in this process, which has already paid for importing torch."""

    def here(checkpoint, target, precision):
        convert.convert(str(checkpoint.source), str(target), precision)

    monkeypatch.setattr(model_cache, "_convert", here)
