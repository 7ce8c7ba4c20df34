"""The tables. The queues and the policy are queries on them."""

import sqlalchemy as sa

metadata = sa.MetaData()

# SQLite numbers rows by itself only where the key is exactly INTEGER.
_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


SQLITE_PAGE_BYTES = 512


class _Erasable(sa.TypeDecorator[str]):
    """Text that SQLite really deletes.

    Moving rows between pages leaves stray copies, which `secure_delete` misses. A page's worth of
    padding pushes the text into overflow pages, which are never moved and are zeroed when freed.
    """

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, _: sa.Dialect) -> str | None:
        return value and " " * SQLITE_PAGE_BYTES + value

    def process_result_value(self, value: str | None, _: sa.Dialect) -> str | None:
        return value and value[SQLITE_PAGE_BYTES:]


def _counter(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, nullable=False, server_default="0")


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


_Text = sa.Text().with_variant(_Erasable(), "sqlite")
_HOLDS_TEXT = sa.text("text IS NOT NULL")

# Times are seconds since the epoch, on the database's clock.
rounds = sa.Table(
    "rounds",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("task", sa.Text, nullable=False),
    sa.Column("language", sa.Text, nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("settings", sa.Text, nullable=False),
    sa.Column("revisions", sa.Text, nullable=False, server_default="{}"),
    sa.Column("watches", sa.Integer),  # the number of the frozen round beside which this one runs
    sa.Column("hash_key", sa.Text, nullable=False),
    sa.Column("inherited_path", sa.Text),
    sa.Column("path", sa.Text),
    sa.Column("reason", sa.Text),
    _counter("positions"),
    sa.Column("standing", sa.Text, nullable=False, server_default="{}"),
    _counter("log_format"),
    _counter("log_length"),
    sa.Column("log_digest", sa.Text, nullable=False),
    _flag("paused"),
    _flag("is_current"),  # some config's route needs it
    sa.Column("retention_days", sa.Double, nullable=False),
    sa.Column("feedback_days", sa.Double, nullable=False, server_default="3"),
    sa.Column("lease_owner", sa.Text),
    sa.Column("lease_until", sa.Double, nullable=False, server_default="0"),
    sa.Column("opened_at", sa.Double, nullable=False),
    sa.Column("advanced_at", sa.Double, nullable=False),
    sa.Column("served_at", sa.Double),
    sa.Column("closed_at", sa.Double),
    sa.UniqueConstraint("task", "language", "number", name="rounds_number"),
    sa.Index("rounds_current", "is_current", "fingerprint"),
    sa.Index("rounds_open", "closed_at"),
)

pairs = sa.Table(
    "pairs",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("round_id", _Id, sa.ForeignKey("rounds.id"), nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("sent", sa.Integer, nullable=False),
    _flag("live"),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("seq", sa.Integer),  # its number in the log
    sa.Column("text_hash", sa.Text),  # shared by near-repeats
    sa.Column("exact_hash", sa.Text),
    sa.Column("feedback_id", sa.Text),
    sa.Column("review_id", sa.Text),
    sa.Column("shown", sa.Text),  # the answer that its first caller was given
    sa.Column("also_shown", sa.JSON(none_as_null=True)),  # those of its exact repeats
    sa.Column("unsure", sa.Boolean),  # of one of the coin's
    sa.Column("coin", sa.Integer),
    _counter("unanswered"),  # requests for one of the coin's whose answers are not stored
    _flag("forfeit"),
    sa.Column("void_coin", sa.Integer),
    sa.Column("min_score", sa.Double),
    sa.Column("answers", sa.JSON(none_as_null=True)),
    _counter("attempts"),
    sa.Column("verdict", sa.Text),
    sa.Column("label", sa.Text),
    _flag("blind"),
    _flag("accepted"),
    sa.Column("labelled_by", sa.Text),
    sa.Column("labelled_for", sa.Text),  # the hash of the reference that its label came with
    _flag("erased"),
    _flag("in_review"),
    sa.Column("skipped_by", sa.Text, nullable=False, server_default=""),
    sa.Column("claimed_by", sa.Text),
    sa.Column("claimed_until", sa.Double, nullable=False, server_default="0"),
    sa.Column("arrived_at", sa.Double, nullable=False),
    sa.Column("text", _Text),
    sa.Column("message", _Text),  # as it was sent, where `text` is only what was read of it
    sa.Index("pairs_queue", "round_id", "status", "position"),
    sa.Index("pairs_review", "round_id", "in_review", "position"),
    sa.Index("pairs_kept", "round_id", "arrived_at", sqlite_where=_HOLDS_TEXT, postgresql_where=_HOLDS_TEXT),
    sa.Index("pairs_text", "round_id", "text_hash", unique=True),
    sa.Index("pairs_feedback", "feedback_id", unique=True),
    sa.Index("pairs_review_id", "review_id", unique=True),
)

# The callers' own ids, hashed, that came with a pair's text or with a near-repeat of it.
tickets = sa.Table(
    "tickets",
    metadata,
    sa.Column("reference", sa.Text, primary_key=True),
    sa.Column("pair_id", _Id, sa.ForeignKey("pairs.id", ondelete="CASCADE"), primary_key=True),
    _flag("may_label"),
    sa.Index("tickets_pair", "pair_id"),
)

# Every answer that went out with a reference, while some route of its task collected evidence.
showings = sa.Table(
    "showings",
    metadata,
    *(sa.Column(name, sa.Text, nullable=False) for name in ("task", "reference", "message", "label")),
    sa.Column("expires_at", sa.Double, nullable=False),
    sa.Index("showings_reference", "reference"),
    sa.Index("showings_expiry", "expires_at"),
)

# Each round's evidence log. Rows are only ever added.
events = sa.Table(
    "events",
    metadata,
    sa.Column("round_id", _Id, sa.ForeignKey("rounds.id"), primary_key=True),
    sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("body", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
)

# Feedback that came with a text. The text itself is here only with keep_labelled.
desk_labels = sa.Table(
    "desk_labels",
    metadata,
    sa.Column("task", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("text_hash", sa.Text, nullable=False),
    sa.Column("reference", sa.Text),
    sa.Column("pair_id", sa.BigInteger),
    sa.Column("language", sa.Text, nullable=False),
    sa.Column("label", sa.Text),
    sa.Column("agreed", sa.Integer),  # 1 or 0, to be summed
    sa.Column("blind", sa.Boolean, nullable=False),
    sa.Column("arrived_at", sa.Double, nullable=False),
    sa.Column("expires_at", sa.Double, nullable=False),
    sa.Column("subject", _Text),
    sa.Column("text", _Text),
    sa.Index("desk_labels_text", "text_hash"),
    sa.Index("desk_labels_reference", "reference"),
    sa.Index("desk_labels_pair", "pair_id"),
    sa.Index("desk_labels_age", "task", "arrived_at"),
    sa.Index("desk_labels_expiry", "expires_at"),
    sa.Index("desk_labels_agreement", "task", "language", "label", "agreed"),
)

overrides = sa.Table(
    "overrides",
    metadata,
    sa.Column("task", sa.Text, primary_key=True),
    sa.Column("language", sa.Text, primary_key=True),
    sa.Column("path", sa.Text),  # null once it is lifted
    sa.Column("who", sa.Text, nullable=False),
    sa.Column("why", sa.Text, nullable=False),
    sa.Column("at", sa.Text, nullable=False),
    sa.Column("entry", sa.Integer, nullable=False),  # on the audit record
)

audit = sa.Table(
    "audit",
    metadata,
    sa.Column("task", sa.Text, primary_key=True),
    sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("body", sa.Text, nullable=False),
    sa.Column("hash", sa.Text, nullable=False),
)

# Rows are never deleted, so a session cannot outlive its key by way of a reused id.
keys = sa.Table(
    "keys",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("languages", sa.JSON, nullable=False),
    sa.Column("created_at", sa.Text, nullable=False),
    sa.Column("revoked_at", sa.Text),
    sa.Index("keys_digest", "digest", unique=True),
)

receipts = sa.Table(
    "receipts",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("result", sa.Text),  # null while the work is under way
    sa.Column("at", sa.Double, nullable=False),
)
