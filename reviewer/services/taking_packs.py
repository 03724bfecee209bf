"""An expert's own request for a pack. Their screen repeats it, under one key, until the pack is ready."""

from dataclasses import dataclass
from typing import Literal

from reviewer.errors import ReviewerError
from reviewer.messages import Message, Text
from reviewer.services import jobs, packs
from reviewer.services.packs import MakePack
from reviewer.services.project import ProjectHandle
from reviewer.services.review import Reviewer


@dataclass(frozen=True)
class Taking:
    state: Literal["making", "ready", "failed"]
    message: Text
    done: int = 0
    total: int | None = None
    number: int | None = None


def take(project: ProjectHandle, asker: Reviewer, key: str, photos: int) -> Taking:
    """Start the job unless it was started, and say how far it is."""
    records = jobs.recent(project, [MakePack.kind])
    record = next(
        (each for each in records if (each.settings["key"], each.settings["reviewer"]) == (key, asker.name)), None
    )
    if record and record.state == "running":
        return Taking("making", record.message, record.done, record.total)
    if record and record.state == "finished" and (number := packs.last_out(project, asker.name, photos)):
        return Taking("ready", Message("packs.expert.ready"), record.done, record.total, number)
    if record:
        return Taking("failed", record.message if record.state == "failed" else Message("packs.expert.stopped"))
    held = sum(each.held for each in packs.list_all(project) if each.reviewer.casefold() == asker.name.casefold())
    if held + photos > packs.MOST_PHOTOS and not asker.is_lead:
        return Taking("failed", Message("packs.expert.too_many_out"))
    try:
        jobs.start(project, MakePack(asker.name, photos=photos, key=key))
    except ReviewerError as error:
        if error.message.key != "jobs.already_running":
            return Taking("failed", error.message)
        return Taking("making", Message("packs.expert.waiting"))
    return Taking("making", Message("packs.expert.choosing"))
