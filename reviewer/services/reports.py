"""A project's status, and the report on how far its sources and its experts agree."""

from reviewer.agreement import status as project_status
from reviewer.agreement.status import ProjectStatus as ProjectStatus
from reviewer.services.project import ProjectHandle

status_json = project_status.as_json


def status(project: ProjectHandle) -> ProjectStatus:
    with project.store.read() as conn:
        return project_status.read(conn)
