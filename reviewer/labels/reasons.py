"""The reasons for rejecting a photo or changing a caption. They are stored keys, which the catalogue words."""

LABEL_WRONG = "label wrong with the right one unknown"
REJECT_REASONS = (
    "symptoms unclear",
    "lesion too small",
    "wrong plant part",
    "several infections that cannot be named",
    "not a plant",
    "duplicate",
    LABEL_WRONG,
)
NOT_STATED = "not stated"
"""For an imported rejection that gives none of the reasons above. The photo counts as unusable."""

CAPTION_REASONS = ("generic", "partial match", "invented symptom", "wrong disease")
