"""What the Review and Grid pages ask for, and what experts do on them."""

from functools import partial
from typing import Annotated

from fastapi import Body, HTTPException, Query, Request, Response

from reviewer.labels import canonical, source_list, vocabulary
from reviewer.labels.reasons import CAPTION_REASONS, LABEL_WRONG, REJECT_REASONS
from reviewer.ranking import filters
from reviewer.review import cards, examples, form_options, grid, queue, visible_columns
from reviewer.review import decisions as deciding
from reviewer.ui.routes.dependencies import (
    Current,
    Key,
    Opened,
    Reviewer,
    as_json,
    in_turn,
    is_lead,
    new_router,
    require_lead,
    reviewer_of,
    user_of,
)
from reviewer_db import Connection
from reviewer_db.queries import decisions, events, project, questions
from reviewer_db.records import Diagnosis, Role, Verdict

_HISTORY_PAGE, _MOST = 40, 50
_FOR_LEADS = [its for its in filters.STATUSES if queue.role_for(its) == "ruling"]

routes = new_router()


@routes.get("/session")
def session(request: Request, workspace: Current) -> Response:
    if (current := workspace.current()) is None:
        return as_json(None)
    user = user_of(request)
    reviewer = user.name if user else reviewer_of(request, current.store)
    with current.store.read() as conn:
        about = {"uid": project.uid(conn), "reviewer": reviewer, "simulated": project.is_simulated(conn)}
        reasons = {"reject_reasons": REJECT_REASONS, "caption_reasons": CAPTION_REASONS, "label_wrong": LABEL_WRONG}
        rest = {"choices": form_options.load(conn), "people": events.people(conn), "pulse": _pulse(conn, reviewer)}
        about["is_new"] = decisions.count_answers_by(conn, reviewer) == 0
    return as_json({**about, **reasons, **rest, "role": user and user.role})


@routes.get("/{uid}/pulse")
def pulse(desk: Opened, reviewer: Reviewer) -> Response:
    with desk.store.read() as conn:
        return as_json(_pulse(conn, reviewer))


@routes.post("/{uid}/next")
@in_turn
def upcoming(request: Request, desk: Opened, reviewer: Reviewer, asked: queue.Request) -> Response:
    if not 0 <= asked.limit <= _MOST:
        raise HTTPException(409, f"At most {_MOST} photos are dealt at once.")
    if asked.filter.status in _FOR_LEADS:
        require_lead(request)
    return as_json(desk.deal(reviewer, asked))


@routes.get("/{uid}/filters")
def filter_options(request: Request, desk: Opened) -> Response:
    ranked = desk.ranker.current()
    with desk.store.read() as conn:
        hidden = () if is_lead(request) else _FOR_LEADS
        return as_json(
            filters.options(
                ranked.snapshot, source_list.load(conn), ranked.decided, visible_columns.shown(conn), hidden
            )
        )


@routes.get("/{uid}/cards")
def by_photo(
    request: Request,
    desk: Opened,
    reviewer: Reviewer,
    photo: Annotated[list[int], Query(max_length=_MOST)],
    role: Role = "answer",
) -> Response:
    if role == "ruling":
        require_lead(request)
    with desk.store.read() as conn:
        found = source_list.load(conn)
        return as_json(cards.for_photos(conn, found, reviewer, photo, role, desk.ranker.latest(conn, found)))


@routes.post("/{uid}/examples")
def of_candidates(
    desk: Opened, candidates: Annotated[list[Diagnosis], Body(max_length=_MOST)], besides: Annotated[int, Body()]
) -> Response:
    with desk.store.read() as conn:
        return as_json(examples.of(conn, candidates, besides))


@routes.get("/{uid}/history")
def history(desk: Opened, reviewer: Reviewer, verdict: Verdict | None = None, before: int | None = None) -> Response:
    with desk.store.read() as conn:
        page = decisions.history(conn, reviewer, verdict, before, _HISTORY_PAGE + 1)
        read = partial(canonical.decision, vocabulary.load(conn))
        answered = decisions.standing_on(conn, [decision.photo for decision in page if decision.role == "answer"])
        rulings = {photo: cards.last_ruling(list(map(read, standing))) for photo, standing in answered.items()}
    listed = list(map(read, page[:_HISTORY_PAGE]))
    return as_json({"decisions": listed, "rulings": rulings, "more": len(page) > _HISTORY_PAGE})


@routes.get("/{uid}/last")
def last(desk: Opened, reviewer: Reviewer, in_grid: bool = False) -> Response:
    with desk.store.read() as conn:
        return as_json(grid.last(conn, reviewer) if in_grid else decisions.last_act(conn, reviewer))


@routes.post("/{uid}/decide")
@in_turn
def decide(request: Request, desk: Opened, reviewer: Reviewer, answer: deciding.Answer) -> Response:
    if answer.role == "ruling":
        require_lead(request)
    deciding.decide(desk.store, reviewer, answer)
    return pulse(desk, reviewer)


@routes.post("/{uid}/skip")
def skip(desk: Opened, reviewer: Reviewer, key: Key, photo: Annotated[int, Body()]) -> Response:
    deciding.skip(desk.store, reviewer, key, photo)
    return pulse(desk, reviewer)


@routes.post("/{uid}/undo")
def undo(desk: Opened, reviewer: Reviewer, key: Key, undone: Key) -> Response:
    deciding.undo(desk.store, reviewer, key, undone)
    return pulse(desk, reviewer)


@routes.post("/{uid}/grid/next")
def next_grid(
    desk: Opened,
    reviewer: Reviewer,
    released: Annotated[list[int], Body()],
    wanted: Annotated[Diagnosis | None, Body()] = None,
) -> Response:
    return as_json(grid.deal(desk, reviewer, wanted, released))


@routes.post("/{uid}/grid/accept")
def accept_grid(desk: Opened, reviewer: Reviewer, picks: grid.Picks) -> Response:
    grid.accept(desk.store, reviewer, picks)
    return pulse(desk, reviewer)


@routes.post("/{uid}/grid/undo")
def undo_grid(desk: Opened, reviewer: Reviewer, key: Key, undone: Key) -> Response:
    grid.undo(desk.store, reviewer, key, undone)
    return pulse(desk, reviewer)


def _pulse(conn: Connection, reviewer: str) -> dict[str, object]:
    """The counts, and a stamp that changes when cards fetched earlier are out of date."""
    found = source_list.load(conn)
    stamp = [[s.id, s.photos, s == found.reference, s == found.captions] for s in found.sources]
    changes = ([change.seq for change in found.vocabulary.changes], questions.last_general_check(conn))
    return {"tally": cards.tally(conn, reviewer), "stamp": str((stamp, changes))}
