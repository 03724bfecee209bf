"""Which project the app shows."""

import asyncio

from reviewer.errors import ReviewerError
from reviewer.review.queue import ReviewQueue
from reviewer.services.project import ProjectHandle
from reviewer.ui.jobs import Job
from reviewer_db import Connection
from reviewer_db.queries import photos, project, users


class Workspace:
    """The user's project, and the sample beside it, which is kept apart so that simulated labels mix with none."""

    def __init__(self, own: ProjectHandle) -> None:
        self.own = own
        self.sample = ProjectHandle(own.folder.parent / f"{own.folder.name}-sample")
        self.link: str | None = None
        """Where other machines reach the app, if they can."""
        self.asking: Job | None = None
        """The latest of the members' jobs, which mostly wait, and so can run beside the other."""
        self.turn = asyncio.Lock()
        """Held by the request that saves a decision or deals photos."""
        self._stores: dict[str, ProjectHandle] = {}
        self._cookie = ""

    def current(self) -> ProjectHandle | None:
        """The user's project once it has photos, else the sample once it has."""
        for candidate in (self.own, self.sample):
            if candidate.exists():
                with candidate.store.read() as conn:
                    if photos.last_id(conn):
                        self._stores[project.uid(conn)] = candidate
                        return candidate
        return None

    def required(self) -> ProjectHandle:
        if found := self.current():
            return found
        raise ReviewerError("There are no photos yet. Import some on the Data page.")

    def desk(self, uid: str) -> ReviewQueue | None:
        """The project that a browser tab was opened on. Another may have been served at this address before."""
        if uid not in self._stores:
            self.current()
        return self._stores[uid].queue if uid in self._stores else None

    def has_accounts(self) -> bool:
        """Those of the user's own project guard the sample too."""
        if not self.own.exists():
            return False
        with self.own.store.read() as conn:
            return users.exist(conn)

    def cookie(self, conn: Connection) -> str:
        """Its name. Browsers share cookies between ports, and so between two projects on one machine."""
        self._cookie = self._cookie or f"reviewer-{project.uid(conn)[:12]}"
        return self._cookie
