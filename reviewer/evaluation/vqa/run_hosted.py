"""Putting a table's questions to a member."""

from dataclasses import replace
from pathlib import Path

from reviewer.council import reply_cache, run
from reviewer.council.request import Ask, Form, Picture, Work
from reviewer.council.run import CouncilRun, RunSettings, Stored
from reviewer.errors import ReviewerError
from reviewer.evaluation.vqa import dataset, leafbench, score
from reviewer.evaluation.vqa.dataset import Question
from reviewer.importing.photo_lookup import Finder
from reviewer.importing.photo_paths import Locator, photo_folder
from reviewer.importing.records import left_out
from reviewer.importing.skipped_rows import describe
from reviewer.labels import vocabulary
from reviewer.photos.scan import content_hash
from reviewer_db.bulk import hash_id

_LETTER, _ANSWER = Form(None, 5), Form(None, 80)


def evaluate(terms: RunSettings, file: Path, images: Path | None, limit: int | None) -> CouncilRun:
    """A refusal or a cut-off reply counts as wrong. A question that got no reply at all is left out."""
    if limit is not None and limit < 1:
        raise ReviewerError(f"A limit is 1 or more, not {limit}.")
    listed, unusable = dataset.read(file)
    root, hashes = photo_folder(images or file.parent), dict[Path, str]()
    finder, asked, made = Finder(Locator(root), list, on_disk=True), list[Question](), list[Ask]()
    # In a fixed random order, so that a limit or a budget leaves a fair sample.
    for done, question in enumerate(sorted(listed, key=lambda its: hash_id((its.image, its.text)))):
        terms.progress("Reading the photos", done, len(listed))
        if len(asked) == limit:
            break
        try:
            photo = root / finder.resolve(question.image)
            hashes[photo] = hashes.get(photo) or content_hash(photo)
        except (ValueError, OSError) as error:
            unusable.append(left_out(file, question.row, question.image, str(error)))
            continue
        text, form = (leafbench.prompt(question), _LETTER) if question.options else (question.text, _ANSWER)
        asked.append(question)
        made.append(
            Ask(hash_id(("evaluate", hashes[photo], text)), (Picture(str(photo), hashes[photo]), text), form, str, None)
        )
    if not asked:
        raise ReviewerError(f"No question in {file} can be asked. {describe(unusable[0])}.")
    notes = [f"{len(unusable):,} of the rows cannot be used."] if unusable else []
    result = run.run(terms, Work("evaluate", made, notes), lambda: Stored(None, ()))
    if terms.dry_run:
        return replace(result, left_out=tuple(unusable))
    replies = (reply for page in reply_cache.pages(terms.store, terms.members, made) for _, (reply,) in page)
    answered = []
    for question, reply in zip(asked, replies, strict=True):
        if reply:
            answered.append(question._replace(reply="" if reply.abstention else reply.text))
        else:
            unusable.append(left_out(file, question.row, question.image, "it got no reply"))
    if not answered:
        raise ReviewerError(f"No question in {file} was answered.\n{result}")
    with terms.store.read() as conn:
        scores = score.scored(answered, unusable, vocabulary.load(conn))
    return replace(result, left_out=tuple(unusable), scores=scores)
