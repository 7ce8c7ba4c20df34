import csv
import io
import json

import pytest

from eroute.errors import InvalidInput
from eroute.files.reader import read_rows
from eroute.files.writer import open_writer


def classify(source, path):
    rows = read_rows(source, {"text": "text"})
    with open_writer(path, rows, added=["predicted_label", "score"]) as write:
        for row in rows:
            write(row, {"predicted_label": "01", "score": -0.5})


def table(path, separator=","):
    return list(
        csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""), delimiter=separator)
    )


@pytest.mark.parametrize(("ending", "separator"), [(".csv", ","), (".TSV", "\t")])
def test_columns_are_kept_and_a_clash_is_renamed(tmp_path, ending, separator):
    path = tmp_path / f"out{ending}"
    classify('Text;Score;score_2\n"Größe, ""x""\ry";007;\n'.encode(), path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert table(path, separator) == [
        ["Text", "Score", "score_2", "predicted_label", "score_3"],
        ['Größe, "x"\ry', "007", "", "01", "-0.5"],
    ]


def test_formulas_become_text_and_numbers_stay(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\rx", "  =1", "\n=1"]
    plain = ["-5", "+1.5", "-1,5", "-1e-3", "a=b", " x"]
    source = "".join(json.dumps({"text": text, "=x": 1}) + "\n" for text in formulas + plain)
    classify(source.encode(), tmp_path / "out.csv")
    header, *rows = table(tmp_path / "out.csv")
    assert header[1] == "'=x"
    assert [row[0] for row in rows] == [f"'{text}" for text in formulas] + plain


def test_json_lines_stay_as_written(capsysbinary):
    classify(b'{"text":"=1","n":1.10}\n{"text":"\\ud800","score":{"a":[null]}}\n{}\n', None)
    assert capsysbinary.readouterr().out.decode().splitlines() == [
        '{"text":"=1","n":1.10, "predicted_label": "01", "score_2": -0.5}',
        '{"text":"\\ud800","score":{"a":[null]}, "predicted_label": "01", "score_2": -0.5}',
        '{"predicted_label": "01", "score_2": -0.5}',
    ]


def test_a_table_as_json_lines_loses_no_column(tmp_path):
    classify(b"text,n,n\n=1,01,2\n", tmp_path / "out.jsonl")
    expected = {"text": "=1", "n": "01", "n_2": "2", "predicted_label": "01", "score": -0.5}
    assert json.loads((tmp_path / "out.jsonl").read_text()) == expected


def test_standard_output_is_csv_without_a_mark(capsysbinary):
    classify("text\tid\né\t1\n".encode(), None)
    assert capsysbinary.readouterr().out.decode() == "text,id,predicted_label,score\né,1,01,-0.5\n"


def test_the_output_may_be_the_input(tmp_path):
    path = tmp_path / "both.csv"
    path.write_text("text\n" + "hello\n" * 5_000)
    path.chmod(0o600)
    classify(path, path)
    assert table(path)[1:] == [["hello", "01", "-0.5"]] * 5_000
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_failure_leaves_the_old_output(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), open_writer(path, read_rows(b"text\na", {"text": "text"}), []):
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "message"), [("out.xlsx", "End the name in .csv"), ("no/out.csv", "written")]
)
def test_outputs_that_cannot_be_written(tmp_path, name, message):
    with pytest.raises(InvalidInput, match=message):
        classify(b"text\na", tmp_path / name)
    assert not list(tmp_path.iterdir())
