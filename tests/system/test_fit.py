"""`eroute fit` on the real encoder."""

import csv
import json
import shutil

import pytest

from tests.support.processes import Server, eroute


def test_labels_that_are_codes_are_learned_and_a_second_replica_agrees(project, tmp_path_factory):
    labels = sorted({line.split("\t")[1] for line in (project / "test.tsv").read_text().splitlines()[1:]})
    for name in ("discovery.tsv", "test.tsv"):
        text = (project / name).read_text()
        for number, label in enumerate(labels):
            text = text.replace(f"\t{label}\t", f"\t0{number}\t")
        (project / name).write_text(text)
    (project / "names.yaml").write_text("tasks: {t: {labels: [00, 01, 02, 03, 04, 05], languages: [en]}}")
    assert "near chance" in eroute("discover", "discovery.tsv", "-c", "names.yaml", cwd=project).stderr

    (project / "eroute.yaml").unlink()
    options = ["--path", "direct", "--target-precision", 0.9, "--json", "--report", "fit.html"]
    fitted = json.loads(eroute("fit", "discovery.tsv", *options, cwd=project).stdout)
    assert fitted["accuracy"] > 0.7 and fitted["languages"]["sw"]["rows"] == 84
    assert "Most confused" in (project / "fit.html").read_text()

    replica = tmp_path_factory.mktemp("replica")
    for name in ("eroute.yaml", "discovery.tsv", "test.tsv"):
        shutil.copy(project / name, replica)
    with Server(replica):  # It learns the heads as it starts.
        pass
    first, second = (eroute("classify", "test.tsv", cwd=folder).stdout for folder in (project, replica))
    assert first == second
    rows = list(csv.DictReader(first.splitlines()))
    accuracy = sum(row["label"] == row["predicted_label"] for row in rows) / len(rows)
    assert accuracy > 0.7
    with (project / "test.tsv").open("a") as file:
        file.write("Do you sell gift cards?\tgifts\ten\n")
    evaluated = eroute("evaluate", "test.tsv", "--json", cwd=project)
    assert json.loads(evaluated.stdout)["accuracy"] == pytest.approx(accuracy * len(rows) / (len(rows) + 1))
    assert "lacks 'gifts'" in evaluated.stderr
    # The file has each ticket in every language, which skews calibration, so only the order is checked here.
    ranked = sorted(rows, key=lambda row: -float(row["confidence"]))
    surest = [row["label"] == row["predicted_label"] for row in ranked[: len(rows) // 2]]
    assert sum(surest) / len(surest) > accuracy
