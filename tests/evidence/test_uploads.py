import random

from eroute.evidence.uploads import one_per_text
from eroute.files.labelled import Example
from tests.support.fakes import agreeing, fix, mixed, regression, text_for


def add(rig, rows, **options):
    """Each row is a text, its language and its label."""
    report = rig.router.upload(
        [dict(zip(("text", "language", "label"), row, strict=True)) for row in rows], **options
    )
    for language in ("de", "sw"):
        rig.shadow(language)
    return {one.language: one for one in report.languages}


def logged(rig, language):
    [found] = [one for one in rig.record()["rounds"] if one["language"] == language]
    return [(event["answers"], event["label"]) for event in found["log"] if event["event"] == "pair"]


def test_a_sorted_file_counts_in_the_same_order_as_a_shuffled_one(rig):
    texts = [
        f"{pair} {a}{b}"
        for pair in ("login > billing x", "billing > login y")
        for a in "abcdef"
        for b in "abcde"
    ]
    rig.upload(texts, "de")
    rig.upload(random.Random(0).sample(texts, len(texts)), "sw")
    assert logged(rig, "de") == logged(rig, "sw")
    assert (rig.route().state, rig.route().fixes, rig.route().regressions) == ("discovering", 30, 30)


def test_uploading_twice_adds_nothing(rig):
    texts = [fix(), regression(), agreeing()]
    rig.upload(texts)
    before = rig.record()
    again = rig.upload(texts)
    assert (again.accepted, again.duplicates, rig.record()) == (0, 3, before)


def test_counting_stops_at_the_first_crossing(rig):
    rig.upload(mixed(fix, 15))
    assert (rig.route().pairs, rig.route().path, rig.stored_texts()) == (11, "translate", [])
    assert rig.upload([fix()]).ignored == "Its route is frozen."


def test_early_stop_settles_direct(make_rig):
    rig = make_rig()
    rig.upload(mixed(regression, 40))
    assert (rig.route().path, rig.route().reason, rig.route().gain.high < 0) == ("direct", "early_stop", True)

    patient = make_rig(early_stop=False, max_pairs=30)
    patient.upload(mixed(regression, 40))
    view = patient.route()
    assert (view.reason, view.pairs, view.crossed_at, view.backed_by_evidence) == (
        "max_pairs",
        30,
        None,
        False,
    )


def test_a_gain_below_min_gain_stays_direct(make_rig):
    texts = mixed(fix, 40) + mixed(agreeing, 360)
    for min_gain, path in ((0, "translate"), (0.3, "direct")):
        rig = make_rig(min_gain=min_gain)
        rig.upload(texts)
        assert (rig.route().state, rig.route().path) == ("frozen", path)


def test_examples_do_not_overtake_requests_that_wait_for_their_labels(rig):
    waiting = rig.send(*mixed(regression, 3))
    rig.upload(mixed(fix, 15))
    assert (rig.route().state, rig.route().skips) == ("discovering", 3)
    for feedback_id in waiting:
        rig.label(feedback_id, kind="none_fits")
    assert rig.route().path == "translate"


def test_a_text_labelled_in_two_ways_keeps_the_same_label_in_any_order(rig):
    text = fix()
    rows = [(text, "billing"), (text + " 7", "login")]
    reports = add(
        rig, [(t, "de", label) for t, label in rows] + [(t, "sw", label) for t, label in rows[::-1]]
    )
    assert [(one.accepted, one.conflicts) for one in reports.values()] == [(1, 1), (1, 1)]
    assert logged(rig, "de") == logged(rig, "sw")


def test_an_example_that_repeats_a_request_labels_it_blind(make_rig):
    rig, text = make_rig(trust_feedback=False), regression()
    rig.label(*rig.send(text))
    report = rig.upload([f"{text} 1", text, f"{text} 2"], label="billing")
    assert (report.accepted, report.labelled_live, rig.route().regressions, rig.route().pairs) == (0, 1, 1, 1)


def mistakes(rows):
    return [(text_for("login", label), "de", label) for label in ["billing", "shipping"] * (rows // 2)]


def test_a_list_of_mistakes_is_refused_unless_forced_on_the_record(rig):
    rows = mistakes(12)
    reports = add(rig, [*rows, (agreeing(), "Swahili", "billing")])
    assert "right on none of the 12 rows" in reports["de"].refused
    assert (rig.route("de").pairs, rig.route("sw").pairs) == (0, 1)

    add(rig, rows, force=True)
    [forced] = [entry for entry in rig.record()["entries"] if entry.get("forced")]
    assert (forced["language"], rig.route().path) == ("de", "translate")


def test_too_few_mistakes_to_tell_are_accepted(rig):
    assert add(rig, mistakes(10))["de"].accepted == 10


def test_mistakes_appended_to_an_old_file_are_refused(rig):
    old = [(agreeing(), "de", "billing")]
    add(rig, old)
    assert add(rig, old + mistakes(12))["de"].refused


def test_a_text_labelled_in_two_ways_gets_each_label_as_often_as_its_rows_do():
    texts = mixed(fix, 400)
    rows = [Example(text, "de", label) for text in texts for label in ["billing"] * 9 + ["login"]]
    kept, conflicts = one_per_text(rows, 0)
    assert conflicts == 400
    assert 20 < sum(row.label == "login" for row in kept) < 65
    assert one_per_text(rows[::-1] * 3, 0)[0] == kept


def test_a_slice_of_a_sorted_file_is_refused(rig):
    assert "slice of a sorted file" in rig.upload([agreeing() for _ in range(30)], force=False).refused
    assert rig.upload([agreeing() for _ in range(29)], force=False).accepted == 29


def test_languages_with_no_route_are_reported(rig):
    reports = add(rig, [(fix(), language, "billing") for language in ("en-US", "zu", "fr")])
    assert {language: one.ignored for language, one in reports.items()} == {
        "en": "English is never translated, so it has only one path.",
        "fr": "The task does not declare it.",
        "zu": "None of the task's translators covers it.",
    }
