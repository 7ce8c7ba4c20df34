import pytest

from eroute.errors import Unavailable
from eroute.inference.translators.check import check_translator
from tests.translators.helpers import chooser, english

ROWS = """language\ttext\ttranslation
fra_Latn\t Cafe\u0301 \tCoffee
fr-FR\tRien\t
fr\tDeux fois\tFirst
fr\tDeux fois\tSecond
pt-PT\tRapariga\tGirl
pt-BR\tRapariga\tMistress
es-ES\tHola\tHello
Elvish\tMellon\tFriend
"""
LANGUAGES = ["fr", "pt-PT", "pt-BR", "es-ES", "es-MX", "de"]


def table(folder, rows=ROWS):
    (folder / "known.tsv").write_text(rows)
    spec = {"kind": "table", "path": "known.tsv"}
    return chooser(folder, ["known", "opus-mt"], LANGUAGES, folder=folder, known=spec)


def test_covers_the_languages_that_it_has_rows_for(tmp_path):
    assert [choice.name for choice in map(table(tmp_path), LANGUAGES)] == ["known"] * 4 + ["opus-mt"] * 2


def test_lookups(tmp_path):
    translator = table(tmp_path)("fr").load(None)
    texts = ["Café", "Rien", "Deux fois", "Absent", "Hola"]
    assert english(translator, texts, "fr") == ["Coffee", "untranslatable", "First", "missing", "missing"]
    assert english(translator, ["Rapariga"], "pt-PT") == ["Girl"]
    assert english(translator, ["Rapariga"], "pt-BR") == ["Mistress"]
    assert check_translator(translator, "fr") is None


def test_the_file_is_read_once(tmp_path):
    choice = table(tmp_path)
    choice("fr").load(None).close()
    (tmp_path / "known.tsv").unlink()
    assert english(choice("es-ES").load(None), ["Hola"], "es-ES") == ["Hello"]


def test_rows_are_no_part_of_its_identity(tmp_path):
    assert table(tmp_path)("fr").identity == table(tmp_path, ROWS + "fr\tOui\tYes\n")("fr").identity


def test_a_table_that_is_mended_loads(tmp_path):
    choice = table(tmp_path, "language\ttext\nfr\tOui\n")("fr")
    with pytest.raises(Unavailable, match="translation"):
        choice.load(None)
    (tmp_path / "known.tsv").write_text(ROWS)
    assert english(choice.load(None), ["Café"], "fr") == ["Coffee"]
