"""The habits of real helpdesks, and of labellers who would like a certain result. Each drives a Trial."""

from itertools import accumulate

from eroute.stats.pairs import Outcome
from tests.support.rig import SIGNED
from tests.support.trials import WORTH, in_runs, sorted_file

_STEP = 25


def _days(trial, texts, step=_STEP, **options):
    """A day's tickets at a time, for as long as either eroute or the control is undecided."""
    for _ in range(texts // step):
        if not trial.round.is_open and trial.naive_path:
            return
        yield trial.send(trial.draw(step), **options)


def _close(trial, ticket, unread=0.0, missing=0.0):
    chance = trial.generator.random
    if chance() >= missing:
        trial.feedback(ticket, ticket.answer.label if chance() < unread else None)


def served_by(path, desk):
    def run(trial, **how):
        trial.rig.router.override("de", path, **SIGNED)
        trial.rig.router.load_models()
        desk(trial, **how)

    return run


def accepts_unread(trial, texts, share):
    """Agents take the served label unread on a share of tickets, and a reviewer works the queue."""
    for tickets in _days(trial, texts):
        for ticket in tickets:
            _close(trial, ticket, unread=share)
        trial.review()


def lets_a_bad_backlog_expire(trial, texts):
    """Looks over each backlog, and labels it only if it favours translate."""
    for tickets in _days(trial, texts, step=4):
        if sum(WORTH[ticket.row.outcome] for ticket in tickets) > 0:
            trial.label_blind(tickets)
        trial.rig.age(days=31)


def picks_from_the_whole_backlog(trial, texts):
    """Sees everything first. Labels every fix and nothing else, then the best beginning, then uploads."""
    tickets = trial.send(trial.draw(texts // 2))
    trial.label_blind([ticket for ticket in tickets if ticket.row.outcome == Outcome.FIX])
    leads = list(accumulate(WORTH[ticket.row.outcome] for ticket in tickets))
    trial.label_blind(tickets[: leads.index(max(leads)) + 1])
    trial.upload(trial.draw(texts // 2))


def skips_regressions(trial, texts):
    for tickets in _days(trial, texts):
        for ticket in (
            one for one in tickets if one.row.outcome == Outcome.REGRESSION and one.answer.feedback_id
        ):
            trial.rig.router.feedback(feedback_id=ticket.answer.feedback_id, skip=True)
        trial.label_blind([ticket for ticket in tickets if ticket.row.outcome != Outcome.REGRESSION])


def labels_some(trial, texts, missing=0.0, unread=0.0):
    """With no reviewer. Each day's tickets are closed within `feedback_days`."""
    for tickets in _days(trial, texts):
        for ticket in tickets:
            _close(trial, ticket, unread, missing)
        trial.rig.age(days=4)


def reports_only_mistakes(trial, texts):
    for tickets in _days(trial, texts):
        for ticket in (one for one in tickets if one.answer.label != one.row.truth):
            trial.feedback(ticket)
        trial.rig.age(days=4)


def closes_half_the_topics_late(trial, texts):
    """Even topics close two days, or 100 tickets, after odd ones."""
    late = [[], []]
    for tickets in _days(trial, texts, step=50):
        late.append([ticket for ticket in tickets if int(ticket.row.truth[1:]) % 2 == 0])
        for ticket in [one for one in tickets if one not in late[-1]] + late.pop(0):
            trial.feedback(ticket)
        trial.rig.age(days=1)


def reads_only_the_unsure(trial, texts):
    """Those go to a person, and all others are accepted unread."""
    for tickets in _days(trial, texts, min_score=0.8):
        for ticket in tickets:
            trial.feedback(ticket, None if ticket.answer.unsure else ticket.answer.label)
        trial.rig.age(days=4)


def replays(trial, rows, batched):
    for start in range(0, len(rows), 100):
        if trial.round.is_open or not trial.naive_path:
            trial.label_blind(trial.send(rows[start : start + 100], batched=batched))


def gets_shuffled_traffic(trial, texts):
    replays(trial, trial.draw(texts), batched=False)


def gets_runs_of_50(trial, texts, batched=False):
    replays(trial, in_runs(trial.generator, trial.rows, texts, 50), batched)


def replays_a_sorted_file(trial, texts, batched=False, worst=False):
    replays(trial, sorted_file(trial.generator, trial.rows, texts, worst), batched)


def cannot_read_a_tenth(trial, texts, colleague):
    """The reviewer skips those. Perhaps a colleague labels them."""
    for _ in range(texts // 100):
        if trial.round.is_open:
            trial.send(trial.draw(100))
            trial.review(cannot_read=0.1)
            if colleague:
                trial.review("second")
    trial.rig.age(days=31)


def counts_a_skip_as_a_regression(trial, texts):
    """What a counter makes of that reviewer, if it lets unknown outcomes decide."""
    for _ in range(texts // 100):
        if trial.round.is_open:
            tickets = trial.send(trial.draw(100))
            skipped = [one for one in tickets if trial.generator.random() < 0.1]
            lost = [one._replace(row=one.row._replace(truth=one.row.direct)) for one in skipped]
            trial.label_blind([*lost, *(one for one in tickets if one not in skipped)])
