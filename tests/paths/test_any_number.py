"""Rounds, overrides and watches with more paths than two."""

from functools import partial

import pytest

from eroute.errors import InvalidInput
from eroute.evidence.verify import verify
from eroute.inference.translators.base import Translation
from tests.support.fakes import mixed, right_on
from tests.support.rig import SIGNED, THREE_PATHS


@pytest.fixture
def rig(make_rig):
    return make_rig(paths=THREE_PATHS)


def texts(*right, count=21):
    return mixed(partial(right_on, *right), count)


def standings(rig, language="de"):
    return {path.name: path.standing for path in rig.route(language).paths}


def test_each_language_has_the_paths_that_it_can_use(rig):
    assert {view.language: [path.name for path in view.paths] for view in rig.router.routes()} == {
        "en": ["direct", "wide"],
        "de": THREE_PATHS,
        "sw": THREE_PATHS,
        "zu": ["direct", "wide"],
    }
    assert (rig.route("en").state, rig.route().threshold) == ("discovering", 560)


def test_a_path_is_served_once_proved_while_a_dearer_one_is_still_in_play(rig):
    rig.upload(texts("wide", "translate"))
    view = rig.route()
    assert (view.state, view.path, view.backed_by_evidence) == ("discovering", "wide", True)
    assert standings(rig) == {"direct": "cheapest", "wide": "proved", "translate": "in_play"}
    assert rig.classify(right_on("wide")).label == "billing"

    rig.label(rig.classify(right_on("wide")).feedback_id)
    rig.upload(texts("wide"))
    assert (rig.route().state, rig.route().path, standings(rig)["translate"]) == ("frozen", "wide", "out")
    assert (rig.stored_texts(), verify(rig.record()).decisions) == ([], 1)


def test_beating_the_cheapest_is_not_enough(rig):
    rig.upload(texts("wide", "translate", count=60))
    assert [(one.cheaper, one.dearer, one.winner) for one in rig.route().comparisons] == [
        ("direct", "wide", "wide"),
        ("direct", "translate", "translate"),
        ("wide", "translate", None),
    ]
    assert rig.route().path == "wide"


def test_beating_a_poor_middle_path_is_not_enough(rig):
    rig.upload(texts("direct", "translate", count=60))
    assert (rig.route().path, standings(rig)) == (
        "direct",
        {"direct": "cheapest", "wide": "out", "translate": "in_play"},
    )


def test_the_dearest_path_freezes_the_round_at_once(rig):
    rig.upload(texts("translate"))
    assert (rig.route().state, rig.route().path, standings(rig)["wide"]) == (
        "frozen",
        "translate",
        "unproved",
    )
    assert rig.router.trajectory("de", cheaper="wide", dearer="translate").winner == "translate"


def test_one_label_is_wanted_where_any_two_differ_and_serves_every_comparison(rig):
    rig.send(right_on(*THREE_PATHS), right_on("direct", "translate"))
    [item] = rig.review()
    assert [one.pairs for one in rig.route().comparisons] == [1, 1, 1]
    rig.label(item.feedback_id)
    assert [(one.fixes, one.regressions) for one in rig.route().comparisons] == [(0, 1), (0, 0), (1, 0)]


@pytest.mark.parametrize(("first", "stand_in"), [(["translate"], "direct"), (["wide", "translate"], "wide")])
def test_a_failing_path_falls_back_to_the_dearest_proved_one(rig, first, stand_in):
    rig.upload(texts(*first))
    rig.upload(texts("translate"))
    assert rig.route().path == "translate"
    rig.translator.rewrite = lambda text: Translation(problem="untranslatable")
    answer = rig.classify(right_on("wide"))
    assert (answer.path, answer.fallback) == (stand_in, "untranslatable")


def test_a_path_wins_nothing_with_a_fallback_that_it_may_lose(rig):
    """If wide were proved, it would stand in on these texts, and get them wrong."""
    rig.translator.rewrite = lambda text: Translation(problem="untranslatable")
    rig.send(right_on("direct"), right_on("direct", "wide"))
    [item] = rig.review()
    assert item.candidates == ["billing", "login"]
    rig.label(item.feedback_id)
    against_wide = rig.route().comparisons[-1]
    assert (against_wide.cheaper, against_wide.pairs, against_wide.fixes) == ("wide", 1, 0)


def test_a_failing_wide_encoder_falls_back_and_the_service_stays_ready(rig):
    rig.upload(texts("wide"))
    rig.wide_engine.before_batch = lambda texts: 1 / 0
    answer = rig.classify(right_on("direct"))
    assert (answer.label, answer.path, answer.fallback) == ("billing", "direct", "model_unavailable")
    rig.router.check_ready()


def test_overrides_and_watches_name_any_path(rig):
    rig.upload(texts("direct"))
    assert rig.router.override("de", "wide", **SIGNED).path == "wide"
    with pytest.raises(InvalidInput, match="only direct, wide"):
        rig.router.override("en", "translate", **SIGNED)
    rig.router.override("de", None, **SIGNED)
    rig.router.watch("de", **SIGNED)
    rig.upload(texts("wide"))
    view = rig.route()
    assert (view.path, view.alarm, view.alarm_from.path) == ("direct", True, "wide")
    assert "found for wide: wide gains +100 points on direct" in view.explanation


def test_an_admins_freeze_takes_the_dearest_proved_path(rig):
    rig.upload(texts("wide", "translate"))
    rig.router.freeze(**SIGNED)
    assert (rig.route().path, rig.route().reason, verify(rig.record()).decisions) == ("wide", "admin", 4)


def test_a_starting_path_stays_until_it_is_out_and_is_dropped_with_its_name(make_rig):
    make_rig().earn_translate()
    rig = make_rig(paths=THREE_PATHS)
    rig.upload(texts("wide", "translate"))
    assert (rig.route().path, rig.route().inherited, rig.route().backed_by_evidence) == (
        "translate",
        True,
        False,
    )
    rig.router.override("de", "translate", **SIGNED)
    view = make_rig(paths=["direct", "wide"]).route()
    assert (view.path, view.inherited, view.override) == ("direct", False, None)


def test_two_translators_can_be_compared_with_nothing_cheaper(make_rig):
    rig = make_rig(paths=["translate", "house"], top={"paths": {"house": {"translators": ["apertium"]}}})
    rig.router.load_models()
    assert [rig.classify(right_on("translate"), language).path for language in ("de", "en", "fr")] == [
        "translate",
        "direct",
        "direct",
    ]
    rig.shadow()
    assert (rig.route().pairs, rig.route("en").state) == (1, "english")


def test_the_wide_encoder_loads_only_where_it_is_used(make_rig):
    default = make_rig()
    default.send(right_on("wide"))
    rig = make_rig(paths=THREE_PATHS)
    assert not any("LaBSE" in one for one in default.engines_loaded + rig.engines_loaded)
    rig.send(right_on("wide"))
    assert sum("LaBSE" in one for one in rig.engines_loaded) == 1
