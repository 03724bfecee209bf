"""LeafNet's captions: one for each photo, guided by its class's reference description."""

from collections.abc import Sequence
from functools import cache, partial

from reviewer.council import reply_cache, request, run, save_source
from reviewer.council.few_shot import Exemplars
from reviewer.council.photo_selection import Known, PhotoSelection
from reviewer.council.reply_cache import Answered
from reviewer.council.request import MALFORMED, TEXT, Ask, Form, Picture, UnusableError, Work
from reviewer.council.run import CouncilRun, RunSettings, Stored
from reviewer.council.save_source import Draft, Edition
from reviewer.labels import descriptions, provenance, source_list
from reviewer.labels.descriptions import Descriptions, is_class
from reviewer.labels.diagnosis import in_words, is_named
from reviewer.labels.mentions import Mentions
from reviewer.labels.normalize import HEALTHY
from reviewer.plurals import counted, some
from reviewer_db import Connection
from reviewer_db.bulk import hash_id
from reviewer_db.queries import sources
from reviewer_db.records import Diagnosis, Label, Proposal

_FORM = Form(request.fields(caption=TEXT), 70)
_PROMPT = f"""\
Write a caption of one or two sentences for the last photo, for a dataset of plant diseases. Its diagnosis is given. \
Name the crop and the problem, and describe what is visible: the colour, shape and spread of any lesions. Let the \
reference description guide your terms, and leave out whatever this photo does not show. If both an early and a late \
stage are described, follow the one that fits. Reply with one JSON object and nothing else, whose "caption" is your \
text. {request.DATA}"""
_SYMPTOMS = {"lesion", "pustule", "infection", "infestation", "fungal", "necrosis", "necrotic", "chlorosis"}
"""What no caption of a healthy plant asserts."""


def write(terms: RunSettings, scope: PhotoSelection, name: str | None, examples: int, *, stale: bool) -> CouncilRun:
    store = terms.store
    name = save_source.name_for(store, "caption", "llm", name, "captions")
    with store.read() as conn:
        described = Descriptions(conn)
        mentions = Mentions(described.vocabulary, described.classes(conn))
    symptoms = Mentions(described.vocabulary, [Diagnosis(None, its) for its in _SYMPTOMS])
    exemplars = Exemplars(store, examples, terms.progress, captioned=True)
    reader = cache(lambda said: partial(_caption, mentions, symptoms, said))

    @cache
    def prompt(said: Diagnosis, stage: str | None) -> str:
        looks = descriptions.words(described.looks(said, stage))
        return f"{_PROMPT}\n{request.data(**said._asdict(), stage=stage, reference_description=looks)}"

    undiagnosed: set[int] = set()

    def fits(known: Known) -> bool:
        if not (stale or is_class(known.said)):
            undiagnosed.add(known.photo.id)
        is_checked = known.final and known.final.caption_state in ("confirmed", "revised")
        return is_class(known.said) and (known.caption_is_stale if stale else not is_checked)

    made, in_run = [], set()
    for known, wanted, picture in scope.pictures(store, terms.progress, fits):
        if is_class(said := known.said):
            parts: list[str | Picture] = [prompt(said, known.label.stage)]
            for its in exemplars.of(said, known.photo.id, picture):
                parts += [
                    f"An expert approved this for the next photo: {request.data(caption=its.caption)}",
                    its.picture,
                ]
            if len(parts) > 1:
                parts.append("The photo to caption:")
            identity = hash_id(("caption", picture.sha256, said, known.label.stage, examples))
            made.append(Ask(identity, (*parts, picture), _FORM, reader(said), known.photo.id, wanted))
            if wanted:
                in_run.add(said)
    notes = _notes(described, in_run, stale=stale)
    if undiagnosed:
        notes.append(f"Left out for lack of a diagnosis: {counted(len(undiagnosed), 'photo')}.")
    work = Work("caption", made, notes, scope.unread)
    edition = Edition(name, "llm", ["caption"], {provenance.PROMPT: _PROMPT, "examples": str(examples)})
    return run.run(terms, work, lambda: _published(terms, work, edition))


def _caption(mentions: Mentions, symptoms: Mentions, said: Diagnosis, reply: str) -> Label:
    """With the diagnosis that it was written for."""
    if not (caption := request.text(request.parsed(reply).get("caption"))):
        raise UnusableError(MALFORMED)
    if request.declines(caption):
        raise UnusableError("refused")
    is_sick_in_words = said.problem == HEALTHY and _SYMPTOMS.intersection(symptoms.read(caption).problems)
    if is_sick_in_words or mentions.contradicting(caption, Label(*said)):
        raise UnusableError("against the label")
    return Label(*said, caption=caption)


def _notes(described: Descriptions, in_run: set[Diagnosis], *, stale: bool) -> list[str]:
    if not in_run:
        return ["No caption is stale." if stale else "No photo has both a diagnosis and a caption that is unchecked."]
    bare = sorted(in_words(said) for said in in_run if is_named(said.problem) and not described.looks(said))
    return [f"These have no reference description to guide their captions: {some(bare)}."] if bare else []


def _published(terms: RunSettings, work: Work, edition: Edition) -> Stored:
    source, is_new = save_source.publish(terms, work, edition, _write, _put_under_review)
    if source is None:
        return Stored(None, [save_source.NOTHING, *work.notes])
    lines = [save_source.headline(source, is_new, f"captions for {counted(source.photos, 'photo')}")]
    if is_new:
        lines.append("Reviews now start from them. Those on settled photos wait under the filter “new captions”.")
    return Stored(source.versioned, lines)


def _write(draft: Draft, page: Sequence[Answered]) -> None:
    labels = ((ask.photo, reply_cache.read(ask, reply)[0]) for ask, (reply,) in page)
    draft.propose([Proposal(0, photo, label) for photo, label in labels if photo and label])


def _put_under_review(conn: Connection, source: int) -> None:
    """The captions' reference so far is pinned first, so that photos with no new caption keep its."""
    if (before := source_list.load(conn).captions) and before.id not in sources.pinned(conn)[1]:
        sources.pin(conn, before.id, for_captions=True)
    sources.pin(conn, source, for_captions=True)
