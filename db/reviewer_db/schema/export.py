"""The exports that were made."""

from sqlalchemy import JSON, Column, DateTime, Integer, LargeBinary, Table

from reviewer_db.schema.base import Text, metadata, required

exports = Table(
    "exports",
    metadata,
    Column("number", Integer, primary_key=True),
    required("id", Text, unique=True),
    required("at", DateTime),
    required("folder", Text),
    required("manifest", JSON),
    required("card", Text),
    required("checksum", Text),  # of its list of checksums
    required("state", LargeBinary),  # a digest for each photo, which tells what has changed since
)

# An export's rows as compressed JSON, so that neither later decisions nor a later release's wording can alter them.
export_parts = Table(
    "export_parts",
    metadata,
    Column("export_id", Text, primary_key=True),
    Column("place", Integer, primary_key=True),
    required("rows", LargeBinary),
)
