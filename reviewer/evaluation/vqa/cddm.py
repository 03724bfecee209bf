"""CDDM's two scores for an answer: whether it names the crop, and the disease, of the photo's folder."""

from collections import Counter
from collections.abc import Sequence

from reviewer.evaluation.scores import Share, share
from reviewer.evaluation.vqa.dataset import Question
from reviewer.labels import normalize
from reviewer.labels.mentions import MentionFinder
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Diagnosis


def score(questions: Sequence[Question], vocabulary: Vocabulary) -> dict[str, dict[str, Share]]:
    """Score the replies by CDDM's own rule (Liu et al. 2024), and strictly.

    Its rule counts the replies that contain the name, over the gold answers that do. So "this is not rust" counts for
    rust, as does a reply to a question that never asked, and the score can pass 100%.

    Strictly, a question counts where its gold answer asserts the name. The reply must assert that name or a synonym,
    and no other crop or disease.
    """
    classes = {q.folder: Diagnosis(*map(normalize.name, q.folder)) for q in questions if q.folder}
    mentions, counts = MentionFinder(vocabulary, classes.values()), {"crop": Counter[str](), "disease": Counter[str]()}
    for question in questions:
        if not question.folder:
            continue
        truth, reply = vocabulary.canonical_diagnosis(classes[question.folder]), question.reply or ""
        gold, predicted = (mentions.sole_diagnosis(text, truth.crop) for text in (question.answer, reply))
        for count, name, field in zip(counts.values(), question.folder, ("crop", "problem"), strict=True):
            count["in reply"] += name.lower() in reply.lower()
            count["in gold"] += name.lower() in question.answer.lower()
            if getattr(gold, field) == getattr(truth, field):
                count["asked"] += 1
                count["right"] += getattr(predicted, field) == getattr(truth, field)
    return {
        part: {"own_rule": share(count["in reply"], count["in gold"]), "strict": share(count["right"], count["asked"])}
        for part, count in counts.items()
    }
