import pytest

from reviewer.export.text import templates
from reviewer.labels import vocabulary
from reviewer.labels.mentions import MentionFinder
from reviewer.modelling import vlm_prompts
from reviewer_db.records import Diagnosis, Label

MENTIONS = MentionFinder(vocabulary.load_without_changes(None), [Diagnosis("teff", "smudge")])


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Crop: Tomato\nDiagnosis: Early Blight", ("tomato", "early blight", None)),
        ("**Crop:** Corn (Zea mays)\n**Diagnosis:** Tar spot", ("maize", "tar spot", None)),
        ("Crop: tomato plant. Diagnosis: early blight or late blight", ("tomato", None, None)),
        ("Crop: apple\nDiagnosis: The leaf is healthy", ("apple", "healthy", None)),
        ('```json\n{"crop": "enset", "disease": "none", "pest": "mealybug"}\n```', ("enset", "none", "mealybug")),
        ("No, this is not a grape leaf but an apple leaf with scab.", ("apple", "scab", None)),
        ("Tomatoes with early blight rather than late blight, and orange spots.", ("tomato", "early blight", None)),
        ("There is no rust on this apple leaf; it is healthy.", ("apple", "healthy", None)),
        ("It isn't a healthy potato leaf. Late blight is absent.", ("potato", None, None)),
        ("Septoria leaf spot, a leaf spot of tomato, beside healthy tissue.", ("tomato", "septoria leaf spot", None)),
        ("It could be wheat or barley.", (None, None, None)),
        ("Crop: NAME\nDiagnosis: not sure", (None, "cannot tell", None)),
        *(
            (f"Crop: Tomato\nDiagnosis: {text}", ("tomato", None, None))
            for text in ("I cannot tell", "The leaves look yellow", "Yes", "A. solani", "early blight, late blight")
        ),
        ("Crop: Tomato\nDiagnosis: Healthy plant", ("tomato", "healthy", None)),
        ("Crop:\nDiagnosis: rust", (None, "rust", None)),
        ("Crop: Tomato Diagnosis: Early blight", ("tomato", "early blight", None)),
        ("Crop: Tomato\nThe leaf has early blight.", ("tomato", "early blight", None)),
        ("Alamy stock photo.", (None, None, None)),
        ('{"crop": ', (None, None, None)),
    ],
)
def test_a_reply_gives_only_what_it_plainly_asserts(reply, expected):
    label = vlm_prompts.parse_label(reply, MENTIONS)
    assert (label.crop, label.disease, label.pest) == expected


@pytest.mark.parametrize("wording", templates.WORDINGS)
@pytest.mark.parametrize(
    "label",
    [
        Label(crop="teff", disease="smudge"),
        Label(crop="orange", disease="healthy"),
        Label(crop="apple", disease="cedar apple rust"),
    ],
)
def test_every_answer_that_an_export_teaches_can_be_read_back(wording, label):
    assert vlm_prompts.parse_label(wording.describe(label), MENTIONS) == label


def test_a_caption_loses_the_sentence_that_was_cut_off():
    assert (
        vlm_prompts.parse_caption("A green\nleaf. It has 2.5 mm spots. The edge is")
        == "A green leaf. It has 2.5 mm spots."
    )
