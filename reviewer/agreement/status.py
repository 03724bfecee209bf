"""A project at a glance."""

from typing import Any

from reviewer.labels import source_list
from reviewer_db import Connection
from reviewer_db.queries import decisions, final_labels, imports, photos, project


def status(conn: Connection) -> dict[str, Any]:
    """The published shape of `status --json`. `decisions` counts those that stand."""
    lineup, conditions = source_list.load(conn), photos.count_by_condition(conn)
    total, statuses = sum(conditions.values()), final_labels.count_by_status(conn)
    decided = {name: statuses.get(name, 0) for name in ("settled", "rejected", "disputed")}
    unusable = conditions.get("missing", 0) + conditions.get("broken", 0) + photos.count_changed(conn)
    return {
        "photos": total,
        "decisions": decisions.count_answers(conn),
        **decided,
        "awaiting_review": total - sum(decided.values()),
        "unchecked_photos": conditions.get("unchecked", 0),
        "problems": imports.count_left_out(conn) + unusable,
        "simulated": project.is_simulated(conn),
        "reference": lineup.reference and lineup.title(lineup.reference),
        "caption_reference": lineup.captions and lineup.title(lineup.captions),
        "sources": {
            lineup.title(s): {"kind": s.kind, "version": s.version, "photos": s.photos, "fields": list(s.fields)}
            | {"origin": dict(s.origin)}
            | ({"members": list(s.members), "quorum": s.quorum} if s.members else {})
            for s in lineup.sources
        },
    }
