"""The review queue, whose labels are blind: it does not say which answer was served."""

from collections.abc import Collection

from eroute.errors import NotFound
from eroute.schemas import ReviewItem, ReviewQueue
from eroute.stats.pairs import Pair
from eroute.store import audit, pairs
from eroute.store.database import Database, now
from eroute.store.rounds import Round

CLAIM_SECONDS = 300


def claim_for_review(
    database: Database, open_rounds: Collection[Round], most: int, reviewer: str | None
) -> ReviewQueue:
    """The oldest pairs that need a label and that no one else holds. A named reviewer keeps their own."""
    languages = {open_round.id: open_round.language for open_round in open_rounds}
    with database.write() as connection:
        time = now(connection)
        found = pairs.claim(connection, languages, most, reviewer, time, time + CLAIM_SECONDS)
        waiting = pairs.left_for(connection, languages, reviewer)
    items = [
        ReviewItem(
            feedback_id=row.review_id,
            language=languages[row.round_id],
            text=row.text,
            message=row.message,
            candidates=Pair(row.answers).candidates,
            arrived_at=audit.timestamp(row.arrived_at),
        )
        for row in found
    ]
    return ReviewQueue(items=items, remaining={name: waiting.get(one, 0) for one, name in languages.items()})


def origin_of(database: Database, review_id: str) -> tuple[str, str]:
    """The task and language of a text that the queue handed out."""
    with database.read() as connection:
        if found := pairs.review_origin(connection, review_id):
            return found
    raise NotFound(
        "The review queue issued no such id.", field="feedback_id", hint="Send one that it gave you."
    )


def hand_back(database: Database, review_id: str, reviewer: str | None) -> None:
    """Unlike a skip, it says nothing of the text, and the log does not change."""
    origin_of(database, review_id)
    with database.write() as connection:
        pairs.hand_back(connection, review_id, reviewer)


def release(database: Database, reviewer: str) -> None:
    with database.write() as connection:
        pairs.release_claims(connection, reviewer, now(connection))
