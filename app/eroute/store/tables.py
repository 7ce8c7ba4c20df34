"""The three tables. Queues, the policy and the trajectory are queries on them."""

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
    _counter("fixes"),
    _counter("regressions"),
    _counter("concordant"),
    _counter("skips"),
    _counter("charge"),
    sa.Column("log_digest", sa.Text, nullable=False),
    sa.Column("retention_days", sa.Double, nullable=False),
    sa.Column("lease_owner", sa.Text),
    sa.Column("lease_until", sa.Double, nullable=False, server_default="0"),
    sa.Column("opened_at", sa.Double, nullable=False),
    sa.Column("advanced_at", sa.Double, nullable=False),
    sa.Column("in_use_at", sa.Double, nullable=False),  # last served or decided
    sa.Column("closed_at", sa.Double),
    sa.UniqueConstraint("task", "language", "number", name="rounds_number"),
)

pairs = sa.Table(
    "pairs",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("round_id", _Id, sa.ForeignKey("rounds.id"), nullable=False),
    sa.Column("lane", sa.Text, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("text_hash", sa.Text),
    sa.Column("feedback_id", sa.Text),
    sa.Column("reference", sa.Text),
    sa.Column("repeats", sa.Text),  # the text_hash of the pair that this further reference belongs to
    sa.Column("direct", sa.Text),
    sa.Column("translated", sa.Text),
    sa.Column("verdict", sa.Text),
    sa.Column("label", sa.Text),
    # The evidence log is the rows that have a `seq`.
    sa.Column("seq", sa.Integer),
    sa.Column("outcome", sa.Text),
    sa.Column("charge", sa.Integer),
    sa.Column("digest", sa.Text),
    sa.Column("arrived_at", sa.Double, nullable=False),
    sa.Column("claimed_by", sa.Text),
    sa.Column("claimed_until", sa.Double, nullable=False, server_default="0"),
    sa.Column("text", sa.Text().with_variant(_Erasable(), "sqlite")),
    sa.Index("pairs_queue", "round_id", "status", "lane", "position"),
    sa.Index("pairs_text", "round_id", "text_hash", unique=True),
    sa.Index("pairs_log", "round_id", "seq", unique=True),
    sa.Index("pairs_feedback", "feedback_id", unique=True),
    sa.Index("pairs_reference", "reference"),
)

audit = sa.Table(
    "audit",
    metadata,
    sa.Column("task", sa.Text, primary_key=True),
    sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("body", sa.Text, nullable=False),
    sa.Column("hash", sa.Text, nullable=False),
    sa.Index("audit_action", "task", "action", "seq"),
)
