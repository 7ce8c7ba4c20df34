"""The replies that the API, the command line and the Python client share."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

State = Literal["discovering", "frozen", "english", "no_translator", "undeclared", "unsure_language"]
Fallback = Literal[
    "translator_unavailable",
    "model_unavailable",
    "deadline",
    "overloaded",
    "no_words",
    "untranslatable",
    "missing",
]
Role = Literal["labeller", "viewer", "admin"]
FeedbackStatus = Literal["counted", "queued", "not_needed", "round_frozen", "dropped", "not_sampled"]


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Classification(Reply):
    label: str
    score: float
    """How well the text matches `label`. Not a probability: an off-topic text scores low on all labels."""
    scores: dict[str, float]
    """Best first: every label, or the `top_k`."""
    confidence: float | None = None
    """The chance that `label` is right. Null where the language has too few examples to tell."""
    unsure: bool
    """`score` is under `min_score`, or `confidence` is under the cut that gives `target_precision`."""
    language: str | None
    """As the config declares it. Null if none was given and detection was unsure."""
    detected: bool
    path: str
    """The path that gave this answer."""
    state: State
    round: int | None
    fallback: Fallback | None
    """Why a cheaper path than the route's answered this time."""
    truncated: bool
    """Something that may matter was not read."""
    feedback_id: str | None
    """Null when no label is wanted."""


class BatchResult(Reply):
    results: list[Classification]


class FeedbackResult(Reply):
    counted: bool
    status: FeedbackStatus
    detail: str
    frozen: bool
    """The pair's round is decided."""
    agrees: bool | None = None
    """For feedback with a text: whether the label is the one that is served."""
    kept: bool = False
    """The text is stored with its label, under `keep_labelled`."""


class ReviewItem(Reply):
    feedback_id: str
    """The queue's own id for the text. A label sent with it is blind."""
    language: str
    text: str
    """What the paths read."""
    message: str | None = None
    """The whole message as plain text, where that is more."""
    candidates: list[str]
    """The paths' answers in alphabetical order. All may be wrong."""
    arrived_at: str


class ReviewQueue(Reply):
    items: list[ReviewItem]
    remaining: dict[str, int] = Field(default_factory=dict)
    """For each language asked that still takes labels, its waiting texts, whoever holds them."""


class NamedKey(Reply):
    id: int
    name: str
    role: Role
    languages: list[str]
    """A labeller's. Empty means all."""
    created_at: str
    revoked_at: str | None


class ErasureReport(Reply):
    erased: int
    were_waiting: int


class LanguageUpload(Reply):
    language: str
    rows: int
    accepted: int = 0
    duplicates: int = 0
    """Rows that repeat another row, or a text that the round already has."""
    conflicts: int = 0
    """Texts that the upload labels in two ways. One row of each was kept."""
    labelled_live: int = 0
    """Rows that only labelled a waiting live pair."""
    trained_on: int = 0
    not_blind: int = 0
    """Rows whose `blind` cell is false. Their labeller had seen an answer, so they are no evidence."""
    from_review_queue: int = 0
    """Other rows that `labels export` marked so. They are no fair sample, and so no evidence."""
    ignored: str | None = None
    """Why this language takes no evidence."""
    refused: str | None = None
    """Why these rows are not a fair sample."""


PassCause = Literal["no_text", "no_label", "placeholder", "several_labels", "footer"]


class PassedOver(Reply):
    row: int
    """As a spreadsheet shows it. In JSON Lines the line, in an array the place from 1, in `items` the index."""
    cause: PassCause
    label: str | None = None
    """The placeholder or the list, as written."""


class UploadReport(Reply):
    accepted: int
    languages: list[LanguageUpload]
    passed_over: list[PassedOver] = []


class Gain(Reply):
    """The dearer path's accuracy minus the cheaper's, from -1 to 1, with a 95% interval that holds at any time."""

    estimate: float
    low: float
    high: float


class Override(Reply):
    path: str
    who: str
    why: str
    at: str


class Score(Reply):
    """The test between two paths."""

    cheaper: str | None = None
    dearer: str | None = None
    pairs: int = 0
    """Those whose outcome is known."""
    fixes: int = 0
    regressions: int = 0
    skips: int = 0
    """Pairs whose outcome is unknown. They are held against whichever path is being tested."""
    log_e: float = 0.0
    """The natural log of the evidence for the dearer path."""
    log_e_direct: float = 0.0
    """The same for the cheaper path being enough."""
    winner: str | None = None
    crossed_at: int | None = None
    """Discordant pairs at the crossing."""
    gain: Gain | None = None
    """Null with no pairs, and with `explore`, which shrinks it."""


class Evidence(Score):
    """A round's. Its own score is that of the comparison which is next to settle, or which decided it."""

    round: int | None = None
    reason: str | None = None
    """What ended the round: `evidence`, `early_stop`, `max_pairs`, `undecided` or `admin`."""
    threshold: float
    comparisons: list[Score] = Field(default_factory=list)
    """Of every two paths."""
    awaiting_labels: int = 0
    """Texts in the review queue."""
    accepted_unread: int = 0
    """Those of them whose feedback only accepted the served answer."""
    labels_needed: int = 0
    """The fewest of them that could settle a comparison. 0 if it takes more traffic too."""
    awaiting_shadow: int = 0
    awaiting_feedback: int = 0
    """With `explore`, pairs that are not yet `feedback_days` old."""
    awaiting_mix: bool = False
    """The evidence has crossed, but only on traffic that is mostly one topic, or comes in runs."""
    missing_translations: int = 0
    paused: bool = False
    """Requests are not sampled, because too many pairs wait, or `max_pairs` is reached."""
    stalled_seconds: float = 0.0
    """For how long pairs have waited with none counted."""


class Watch(Evidence):
    open: bool
    path: str | None


class PastRound(Watch):
    watches: int | None
    """The number of the round beside which it ran."""
    fingerprint: str
    opened_at: str
    closed_at: str | None


class PathView(Reply):
    name: str
    standing: Literal["cheapest", "proved", "in_play", "out", "unproved"]
    """`out`: a cheaper path was shown to be enough. `unproved`: it is no longer being tested."""
    translator: str | None = None
    error: str | None = None
    """Why this replica cannot use it now."""


class Rate(Reply):
    labelled: int
    agreed: int
    rate: float


class Agreement(Rate):
    """How often feedback that carried a text named the served label, within `retention_days`.

    It is not accuracy: labels that are accepted unread raise it, and sending only corrections lowers it.
    """

    labels: dict[str, Rate]
    """By the label that the feedback gave."""


class RouteView(Evidence):
    language: str
    state: State
    path: str
    """What is served now."""
    paths: list[PathView] = Field(default_factory=list)
    """Those that the language can use, cheapest first."""
    inherited: bool = False
    """`path` is the one that the round began on, and is not yet proved."""
    starting_path: str | None = None
    """The one that the config's `starting_paths` gives the language, as `eroute fit` chose it."""
    agreement: Agreement | None = None
    backed_by_evidence: bool = False
    explore: bool = False
    """The round's evidence comes from a coin's choice of path."""
    override: Override | None = None
    translator: str | None = None
    translator_error: str | None = None
    """The first of the paths' errors."""
    watch: Watch | None = None
    alarm: bool = False
    """A watch found for a path that is not being served."""
    alarm_from: Watch | None = None
    explanation: str = ""
    waiting_for: str | None = None
    version: str = ""
    """It changes when the round, the path, the override or the watch does."""


class FrozenRoute(RouteView):
    path_before: str
    watch_ended: bool


class Freeze(Reply):
    task: str
    routes: list[FrozenRoute]
    undeclared: dict[str, int]
    version: str = ""
    detail: str
    """What was served before and what is served now, in words."""


class Routes(Reply):
    task: str
    routes: list[RouteView]
    undeclared: dict[str, int] = Field(default_factory=dict)
    """Requests in undeclared languages, since this replica started."""
    version: str = ""
    """Of all the routes together."""


class RoutesPreview(Routes):
    starts_again: dict[str, list[str]]
    """The routes that this config would restart, each with the settings that differ."""


class Discovery(Routes):
    accuracy: dict[str, dict[str, int | float]]
    """By language: `rows`, and each path's accuracy on those that counted, which flatters the winner."""
    upload: UploadReport
    characters_sent: dict[str, int]
    """By translator. Remembered texts are not sent again."""


class Point(Reply):
    pairs: int
    discordant: int
    outcome: str
    charge: int
    """Unknown outcomes so far."""
    log_e: float
    log_e_direct: float


class Trajectory(Reply):
    language: str
    round: int
    cheaper: str
    dearer: str
    winner: str | None
    path: str | None
    """What the round ended in."""
    threshold: float
    crossed_at: int | None
    points: list[Point]
    """One for each row of the log that is not concordant, and one for its last row."""


class PolicyRoute(Reply):
    language: str
    state: State
    path: str
    backed_by_evidence: bool
    explanation: str
    override: Override | None
    evidence: Evidence | None
    frozen_at: str | None = None
    fingerprint: str | None = None
    settings: dict[str, Any] | None = None
    revisions: dict[str, str] | None = None
    log_digest: str | None = None


class Policy(Reply):
    task: str
    frozen: bool
    """No language is still discovering."""
    guarantee: str
    audit_head: str
    routes: list[PolicyRoute]


class AuditPage(Reply):
    entries: list[dict[str, Any]]
    head: str
    total: int
    first: int
    last: int


class Problem(Reply):
    code: str
    message: str
    field: str | None = None
    hint: str | None = None


class ErrorReply(Reply):
    error: Problem
