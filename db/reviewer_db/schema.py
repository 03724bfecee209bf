"""The tables.

History (events and all that hangs on one) is only ever appended to, which triggers enforce. `standing`, `finals`
and `queue` are derived from it for speed, and `contents`, `embeddings` and `copies` from the photos' files.
`handouts` says who has been given which photo.
"""

from typing import Any, get_args

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    UniqueConstraint,
    column,
    types,
)

from reviewer_db.records import (
    Access,
    CaptionState,
    CheckAction,
    Condition,
    Kind,
    NameAction,
    Part,
    Role,
    Served,
    Status,
    Subject,
    Verdict,
)

# Text sorts by code point in both databases, whatever the server's language.
Text = types.Text().with_variant(types.Text(collation="C"), "postgresql")

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _one_of(name: str, choices: Any) -> CheckConstraint:
    return CheckConstraint(column(name).in_(get_args(choices)), name=name)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


project = Table(
    "project",
    metadata,
    Column("uid", Text, primary_key=True),
    _required("simulated", Boolean),
    _required("edition", Integer),  # rises when photos, their splits, their metadata or their copies change
    _required("waiting", Integer),  # rows in `queue`
    _required("done", Integer),  # rows in `finals` that do not await review
    _required("hashed", Integer, server_default="0"),  # rises when photos get a hash or an embedding
    _required("searched", Integer, server_default="0"),  # `hashed` as of the last search for copies
)

reviewers = Table(
    "reviewers",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("name", Text),
    _required("folded", Text, unique=True),
    _required("turns", Integer),  # photos that they have taken from the queue, which paces their audits
)

users = Table(
    "users",
    metadata,
    Column("reviewer_id", ForeignKey("reviewers.id"), primary_key=True),
    _required("role", Text),
    _required("password", Text),  # its Argon2 hash
    _required("disabled", Boolean),
    _one_of("role", Access),
)

logins = Table(
    "logins",
    metadata,
    Column("token", Text, primary_key=True),  # a hash of the cookie
    _required("reviewer_id", ForeignKey("users.reviewer_id")),
    _required("until", Float),  # Unix time
)

failed_logins = Table(
    "failed_logins",
    metadata,
    Column("name", Text, primary_key=True),  # a hash, since people type their password there by mistake
    _required("tries", Integer),
    _required("until", Float),
)

events = Table(
    "events",
    metadata,
    Column("seq", Integer, primary_key=True),
    _required("kind", Text),
    Column("key", Text, unique=True),
    _required("at", DateTime),
    Column("reviewer_id", ForeignKey("reviewers.id")),
)

imports = Table(
    "imports",
    metadata,
    Column("seq", ForeignKey("events.seq"), primary_key=True),
    _required("file", Text),
    _required("fingerprint", Text),
    _required("finished", Boolean),
)

left_out = Table(
    "left_out",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("file", Text, index=True),
    Column("row", Integer),
    _required("value", Text),
    _required("reason", Text),
)

roots = Table(
    "roots",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("name", Text, unique=True),
    _required("path", Text),
    Column("from_project", Text),
)

photos = Table(
    "photos",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("root_id", ForeignKey("roots.id")),
    _required("path", Text),
    _required("import_seq", ForeignKey("imports.seq")),
    _required("draw", BigInteger),  # its place in the import's seeded random order
    Column("split", Text),
    Column("metadata", JSON(none_as_null=True)),
    _required("condition", Text, index=True),
    Column("fault", Text),
    Column("sha256", Text),
    Column("taken", Text),
    Column("stamp", Text),  # the file's size and time when it last had that hash
    UniqueConstraint("root_id", "path"),
    _one_of("condition", Condition),
)

# Each different file that was decoded.
contents = Table(
    "contents",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("sha256", Text, unique=True),
    Column("taken", Text),
    _required("fingerprint", LargeBinary),
)

embeddings = Table(
    "embeddings",
    metadata,
    Column("content_id", ForeignKey("contents.id"), primary_key=True),
    Column("encoder", Text, primary_key=True),  # the fingerprint of its weights
    _required("vector", LargeBinary),  # float16
)

# A row for each photo that has a copy, the first of its group included.
copies = Table(
    "copies",
    metadata,
    Column("photo_id", ForeignKey("photos.id"), primary_key=True),
    _required("first_id", ForeignKey("photos.id")),
)

split_assignments = Table(
    "split_assignments",
    metadata,
    Column("photo_id", ForeignKey("photos.id"), primary_key=True),
    Column("seq", ForeignKey("events.seq"), primary_key=True),
    _required("split", Text),
    _required("stated", Boolean),  # false when read from a folder's name, or drawn for an export
    sqlite_with_rowid=False,
)

# A label less its caption. Few differ, so rates are counted over pairs of these ids.
findings = Table(
    "findings",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("crop", Text),
    Column("disease", Text),
    Column("pest", Text),
    _required("further", JSON),
    Column("stage", Text),
    Column("severity", Text),
    _required("met", Integer, index=True),  # rises with each batch of new findings
)

name_changes = Table(
    "name_changes",
    metadata,
    Column("seq", ForeignKey("events.seq"), primary_key=True),
    _required("action", Text),
    _required("name", Text),
    _required("other", Text),
    Column("kind", Text),
    Column("crop", Text),
    _one_of("action", NameAction),
)

terms = Table(
    "terms",
    metadata,
    Column("seq", ForeignKey("name_changes.seq"), primary_key=True),
    Column("place", Integer, primary_key=True),
    Column("crop", Text),
    Column("problem", Text),
    _required("synonyms", JSON),
    _required("class_names", JSON),
    Column("category", Text),
    Column("pathogen", Text),
    Column("scientific_name", Text),
    Column("description", Text),
)

sources = Table(
    "sources",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("name", Text),
    _required("version", Integer),
    _required("kind", Text),
    _required("fingerprint", Text),
    _required("origin", JSON),
    _required("fields", JSON),
    _required("photos", Integer),
    _required("ready", Boolean),
    _required("members", JSON),
    _required("quorum", Integer),
    UniqueConstraint("name", "version"),
    _one_of("kind", Kind),
)

proposals = Table(
    "proposals",
    metadata,
    Column("source_id", ForeignKey("sources.id"), primary_key=True),
    Column("photo_id", ForeignKey("photos.id"), primary_key=True),
    _required("import_seq", ForeignKey("imports.seq")),
    _required("finding_id", ForeignKey("findings.id")),
    Column("caption", Text),
    Column("confidence", Float),
    Column("alternatives", JSON(none_as_null=True)),  # [[finding id, confidence], ...]
    Column("raw", JSON(none_as_null=True)),  # cells as they arrived, where that is not how they are stored
    Column("votes", Text),  # a finding id for each member, with spaces between
    _required("fallback", Boolean),
    CheckConstraint("confidence BETWEEN 0 AND 1", name="confidence"),
)

trained_photos = Table(
    "trained_photos",
    metadata,
    Column("source_id", ForeignKey("sources.id"), primary_key=True),
    Column("photo_id", ForeignKey("photos.id"), primary_key=True),
    sqlite_with_rowid=False,
)

# Each different question and answer once: a million conversations repeat a few thousand.
exchanges = Table(
    "exchanges",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    _required("question", Text),
    _required("answer", Text),
    Column("options", JSON(none_as_null=True)),
    Column("task", Text),
    Column("crop", Text),
    Column("problem", Text),
    _required("general", Boolean),
)

conversations = Table(
    "conversations",
    metadata,
    Column("source_id", ForeignKey("sources.id"), primary_key=True),
    Column("photo_id", ForeignKey("photos.id"), primary_key=True),
    Column("key", BigInteger, primary_key=True),  # a hash of the two below
    _required("name", Text),
    _required("exchanges", JSON),  # their ids, in order
    Column("row", Integer),  # in the file that it came from
    sqlite_with_rowid=False,
)

descriptions = Table(
    "descriptions",
    metadata,
    Column("seq", ForeignKey("events.seq"), primary_key=True),
    Column("crop", Text),
    _required("problem", Text),
    _required("part", Text),
    _required("text", Text),  # empty where it was withdrawn
    _one_of("part", Part),
)

prompts = Table(
    "prompts",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    _required("text", Text),
)

replies = Table(
    "replies",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("at", DateTime),
    _required("key", BigInteger, index=True),
    _required("task", Text),
    _required("member", Text),
    _required("model", Text),
    Column("photo_id", ForeignKey("photos.id")),
    _required("prompt_id", ForeignKey("prompts.id")),
    _required("text", Text),
    Column("abstention", Text),
    _required("input_tokens", Integer),
    _required("output_tokens", Integer),
    _required("max_tokens", Integer),
    Column("flaw", Text),
)

scores = Table(
    "scores",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("target", BigInteger, primary_key=True),
    Column("digest", BigInteger, primary_key=True),
    Column("member", Text, primary_key=True),
    Column("source_id", ForeignKey("sources.id"), primary_key=True),
    Column("photo_id", ForeignKey("photos.id")),
    _required("score", Integer),
    Column("clarity", Integer),
    Column("relevance", Integer),
    _required("reason", Text),
    _required("text", Text),
    _one_of("subject", Subject),
    CheckConstraint("score BETWEEN 1 AND 10", name="score"),
)

source_findings = Table(
    "source_findings",
    metadata,
    Column("source_id", ForeignKey("sources.id"), primary_key=True),
    Column("finding_id", ForeignKey("findings.id"), primary_key=True),
)

reference_changes = Table(
    "reference_changes",
    metadata,
    Column("seq", ForeignKey("events.seq"), primary_key=True),
    _required("source_id", ForeignKey("sources.id")),
    _required("for_captions", Boolean),
)

setting_changes = Table(
    "setting_changes",
    metadata,
    Column("seq", ForeignKey("events.seq"), primary_key=True),
    _required("name", Text),
    _required("value", JSON),
)

decisions = Table(
    "decisions",
    metadata,
    Column("seq", ForeignKey("events.seq"), primary_key=True),
    _required("photo_id", ForeignKey("photos.id"), index=True),
    _required("verdict", Text),
    _required("served", Text),
    _required("started_id", ForeignKey("findings.id")),
    Column("started_caption", Text),
    _required("saved_id", ForeignKey("findings.id")),
    Column("saved_caption", Text),
    Column("caption_crop", Text),
    Column("caption_problem", Text),
    _required("examined", Text),  # field names with spaces between
    _required("seen", JSON),
    Column("reference_id", ForeignKey("sources.id")),
    Column("reason", Text),
    Column("caption_reason", Text),
    _required("probable", Boolean),
    Column("note", Text),
    Column("seconds", Float),
    Column("sheet_row", JSON(none_as_null=True)),
    _required("role", Text),
    _required("asks_second", Boolean),
    _one_of("role", Role),
    _one_of("verdict", Verdict),
    _one_of("served", Served),
    CheckConstraint("(verdict = 'reject') = (reason IS NOT NULL)", name="reason"),
)

checks = Table(
    "checks",
    metadata,
    Column("seq", ForeignKey("decisions.seq"), primary_key=True),
    Column("exchange_id", ForeignKey("exchanges.id"), primary_key=True, index=True),
    _required("action", Text),
    Column("question", Text),
    Column("answer", Text),
    Column("crop", Text),
    Column("problem", Text),
    _required("general", Boolean),
    Index(None, "general", "seq"),
    _one_of("action", CheckAction),
)

skips = Table(
    "skips",
    metadata,
    Column("seq", ForeignKey("events.seq"), primary_key=True),
    _required("photo_id", ForeignKey("photos.id"), index=True),
    _required("odd", Boolean),  # picked out in the grid, and so to be looked at alone
)

undos = Table(
    "undos",
    metadata,
    Column("seq", ForeignKey("events.seq"), primary_key=True),
    _required("undone_seq", ForeignKey("events.seq"), unique=True),
)

standing = Table(
    "standing",
    metadata,
    Column("seq", ForeignKey("decisions.seq"), primary_key=True),
    _required("photo_id", ForeignKey("photos.id")),
    _required("reviewer_id", ForeignKey("reviewers.id")),
    _required("verdict", Text),
    _required("role", Text),
    _required("voted", Boolean),  # an answer that names the problem or rejects
    UniqueConstraint("photo_id", "reviewer_id", "role"),
    Index(None, "reviewer_id", "verdict"),
)

finals = Table(
    "finals",
    metadata,
    Column("photo_id", ForeignKey("photos.id"), primary_key=True),
    _required("status", Text, index=True),
    _required("finding_id", ForeignKey("findings.id"), index=True),
    Column("caption", Text),
    _required("examined", Text),
    _required("caption_state", Text),
    Column("reason", Text),
    _required("probable", Boolean),
    Column("lacking", Integer),
    _required("caption_digest", BigInteger),
    _required("offered_digest", BigInteger),
    _one_of("status", Status),
    _one_of("caption_state", CaptionState),
)

_BEGUN = column("begun_by").is_not(None)
queue = Table(
    "queue",
    metadata,
    Column("photo_id", ForeignKey("photos.id"), primary_key=True),
    _required("place", BigInteger, index=True),
    Column("lacking", Integer),
    # Set on photos that go first: the id of a reviewer who has answered, and so cannot take it, or else 0.
    Column("begun_by", Integer),
    Index(None, "begun_by", sqlite_where=_BEGUN, postgresql_where=_BEGUN),
)

exports = Table(
    "exports",
    metadata,
    Column("number", Integer, primary_key=True),
    _required("id", Text, unique=True),
    _required("at", DateTime),
    _required("folder", Text),
    _required("manifest", JSON),
    _required("card", Text),
    _required("checksum", Text),  # of its list of checksums
    _required("state", LargeBinary),  # a digest for each photo, which tells what has changed since
)

# An export's rows as compressed JSON, so that neither later decisions nor a later release's wording can alter them.
export_parts = Table(
    "export_parts",
    metadata,
    Column("export_id", Text, primary_key=True),
    Column("place", Integer, primary_key=True),
    _required("rows", LargeBinary),
)

# A lease while `until` is to come. The row then stays, so that a photo is never blind for one who has seen its labels.
handouts = Table(
    "handouts",
    metadata,
    Column("photo_id", ForeignKey("photos.id"), primary_key=True),
    Column("reviewer_id", ForeignKey("reviewers.id"), primary_key=True),
    _required("blind", Boolean),
    _required("until", Float),  # Unix time
    sqlite_with_rowid=False,
)

HISTORY = (
    *(events, decisions, checks, skips, undos, reference_changes, split_assignments, name_changes, terms, proposals),
    *(findings, exchanges, conversations, setting_changes, exports, export_parts, descriptions, prompts, replies),
    scores,
)
