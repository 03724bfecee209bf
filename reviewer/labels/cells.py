"""Labels as the cells of a table."""

from reviewer_db.records import Label

LABEL_COLUMNS = ("crop", "disease", "pest", "caption", "further", "stage", "severity")


def label_cells(label: Label) -> tuple[str | None, ...]:
    """Return a cell for each of `LABEL_COLUMNS`."""
    further = "; ".join(label.further) or None
    return label.crop, label.disease, label.pest, label.caption, further, label.stage, label.severity
