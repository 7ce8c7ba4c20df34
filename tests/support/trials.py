"""One round of a simulated helpdesk, through the real router, beside a counter that believes every label."""

import asyncio
import random
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple
from unittest.mock import patch

from eroute.requests import Item, Options
from eroute.stats.pairs import Outcome, outcome_of
from eroute.stats.rule import Tally
from eroute.store import rounds
from tests.support.rig import SIGNED, TASK, THREE_PATHS, Rig

WORTH = {Outcome.FIX: 1, Outcome.REGRESSION: -1, Outcome.CONCORDANT: 0}


class Row(NamedTuple):
    """A text's true label, and what each path makes of it. An answer that ends in `?` is unsure."""

    truth: str
    direct: str
    translate: str
    wide: str = ""

    @property
    def outcome(self):
        return outcome_of(self.direct.rstrip("?") == self.truth, self.translate.rstrip("?") == self.truth)


class Ticket(NamedTuple):
    row: Row
    text: str
    answer: object


def synthetic(generator, accuracies, count=4000, topics=6, tilt=0.0):
    """Each path is right with its own chance. `tilt` is translate's gain on odd topics, and its loss on even."""

    def answer(topic, accuracy):
        wrong = (topic + generator.randrange(1, topics)) % topics
        return f"t{topic if generator.random() < accuracy else wrong}"

    direct, translate, *wide = accuracies[0], accuracies[-1], *accuracies[1:-1]
    rows = []
    for topic in (index % topics for index in range(count)):
        chances = (direct, translate + (tilt if topic % 2 else -tilt), *wide)
        rows.append(Row(f"t{topic}", *(answer(topic, chance) for chance in chances)))
    return rows


def with_no_gain(rows):
    """Each row, and the same with the two paths' answers swapped."""
    return [one for row in rows for one in (row, row._replace(direct=row.translate, translate=row.direct))]


def in_runs(generator, rows, count, length):
    by_topic = defaultdict(list)
    for row in rows:
        by_topic[row.truth].append(row)
    topics = (generator.choice(rows).truth for _ in range(count // length))
    return [row for topic in topics for row in generator.choices(by_topic[topic], k=length)]


def sorted_file(generator, rows, count, worst=False):
    """By label. In the worst order, those on which translate gains most come first."""
    sample = generator.sample(rows, min(count, len(rows)))
    topics = sorted({row.truth for row in rows})
    generator.shuffle(topics)
    if worst:
        topics.sort(key=lambda topic: -sum(WORTH[row.outcome] for row in sample if row.truth == topic))
    return sorted(sample, key=lambda row: topics.index(row.truth))


@dataclass
class Trial:
    rig: Rig
    rows: list
    generator: random.Random
    labels_asked_for: int = 0
    naive: Tally = field(default_factory=Tally)
    naive_path: str | None = None
    """Where the control ends: it counts labels in the order that they come, and takes each for true."""
    _by_text: dict = field(default_factory=dict)

    @property
    def round(self):
        return self.rig.table.routes[TASK]["de"].round

    def draw(self, count):
        return self.generator.choices(self.rows, k=count)

    def text_of(self, row):
        serial = "".join(self.generator.choices("abcdefghijklmnopqrs", k=9))
        text = f"{row.direct} | {row.wide} > {row.translate} {serial}"
        self._by_text[text] = row
        return text

    def send(self, rows, *, batched=False, min_score=None):
        """Single requests go in together, as from a busy desk, and so share their transactions."""
        items = [Item(text=self.text_of(row), language="de") for row in rows]
        options, answer = Options(top_k=1, min_score=min_score), self.rig.router.answer

        async def send():
            requests = [items] if batched else [[item] for item in items]
            return await asyncio.gather(*(answer(request, options) for request in requests))

        replies = [one.reply for request in self.rig.runtime.waiter.wait(send()) for one in request]
        self.rig.shadow()
        return [Ticket(*one) for one in zip(rows, (item.text for item in items), replies, strict=True)]

    def feedback(self, ticket, label=None):
        """From an agent who has seen the served answer."""
        label = label or ticket.row.truth
        self.believe(ticket.row._replace(truth=label))
        if ticket.answer.feedback_id:
            return self.rig.router.feedback(feedback_id=ticket.answer.feedback_id, label=label)
        return None

    def label_blind(self, tickets):
        """All at once, by an upload of the same texts."""
        for ticket in tickets:
            self.believe(ticket.row)
        self._upload([(ticket.text, ticket.row) for ticket in tickets if ticket.answer.feedback_id])

    def upload(self, rows):
        for row in rows:
            self.believe(row)
        self._upload([(self.text_of(row), row) for row in rows])
        self.rig.shadow()

    def review(self, reviewer="first", cannot_read=0.0):
        for item in self.rig.router.review(1000, reviewer=reviewer):
            skips = self.generator.random() < cannot_read
            said = {"skip": True} if skips else {"label": self._by_text[item.text].truth}
            self.labels_asked_for += 1
            if self.rig.router.feedback(feedback_id=item.feedback_id, **said).frozen:
                return

    def believe(self, row):
        rule, tally = self.round.rule, self.naive
        steps = (row.outcome == one for one in (Outcome.FIX, Outcome.REGRESSION, Outcome.CONCORDANT))
        self.naive = tally = Tally(
            *map(sum, zip((tally.fixes, tally.regressions, tally.concordant), steps, strict=True))
        )
        for side, path in zip(rule.sides, ("translate", "direct"), strict=False):
            if self.naive_path is None and rule.crosses(tally, side):
                self.naive_path = path

    def _upload(self, labelled):
        if labelled:
            items = [{"text": text, "language": "de", "label": row.truth} for text, row in labelled]
            self.rig.router.upload(items, force=True)


class Ending(NamedTuple):
    proved: str | None
    """The dearer path that was proved, or the cheapest if that was shown to be enough."""
    reason: str | None
    pairs: int
    labels: int
    naive_path: str | None


@contextmanager
def seeded_rig(home, rows, seed, **task):
    """Even the rounds' keys, and so the coin, follow the seed."""
    keys = random.Random(seed)
    labels = sorted({label.rstrip("?") for row in rows for label in row if label})
    paths = THREE_PATHS if rows[0].wide else ["direct", "translate"]
    with patch.object(rounds, "secrets") as secrets:
        secrets.token_hex = lambda size: keys.randbytes(size).hex()
        rig = Rig(
            home, **{"labels": labels, "languages": ["de"], "paths": paths, "trust_feedback": False, **task}
        )
        with rig.router:
            yield rig


def run_trials(home, desk, rows, count, seed=0, **task):
    generator, endings = random.Random(seed), []
    with seeded_rig(home, rows, seed, **task) as rig:
        for _ in range(count):
            trial = Trial(rig, rows, generator)
            desk(trial)
            one = trial.round
            proved = one.standing.proved[-1] if one.standing.proved[1:] or one.crossed else None
            endings.append(
                Ending(proved, one.reason, one.standing.reach, trial.labels_asked_for, trial.naive_path)
            )
            # Twice, so that the next round inherits the cheapest path.
            for _ in range(2):
                rig.router.freeze(**SIGNED)
                rig.router.reopen("de", **SIGNED)
    return endings
