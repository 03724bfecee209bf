"""CDDM's two scores for an answer: whether it names the crop, and the disease, of the photo's folder."""

from collections.abc import Sequence
from typing import Any

from reviewer.evaluation.vqa.dataset import Question, share
from reviewer.labels.mentions import Mentions
from reviewer.labels.normalize import name as stored_name
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Diagnosis


def score(asked: Sequence[Question], vocabulary: Vocabulary) -> dict[str, Any]:
    """By CDDM's own rule, and strictly.

    Its rule counts the replies that contain the name, over the gold answers that do. So "this is not rust" counts for
    rust, as does a reply to a question that never asked, and the score can pass 100%.

    Strictly, a question counts where its gold answer asserts the name. The reply must assert that name or a synonym,
    and no other crop or disease.
    """
    classes = {its.folder: Diagnosis(*map(stored_name, its.folder)) for its in asked if its.folder}
    mentions = Mentions(vocabulary, classes.values())
    counts = {part: [0, 0, 0, 0] for part in ("crop", "disease")}
    for question in asked:
        if not question.folder:
            continue
        truth, reply = vocabulary.diagnosis(classes[question.folder]), question.reply or ""
        gold, said = (mentions.only(its, truth.crop) for its in (question.answer, reply))
        for part, (name, tally) in enumerate(zip(question.folder, counts.values(), strict=True)):
            is_asked = gold[part] == truth[part]
            marks = (name.lower() in reply.lower(), name.lower() in question.answer.lower())
            for place, mark in enumerate((*marks, is_asked and said[part] == truth[part], is_asked)):
                tally[place] += mark
    return {part: {"own_rule": share(*its[:2]), "strict": share(*its[2:])} for part, its in counts.items()}
