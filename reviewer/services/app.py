"""What the app needs before it starts."""

from reviewer.agreement import html
from reviewer.services.project import ProjectHandle

REPORT_STYLE = html.STYLE


def prepare(project: ProjectHandle) -> None:
    """Refuse a project that cannot be written to, and compile the report's templates before anybody waits for them."""
    if project.exists():
        project.store.require_writable()
    html.compile_templates()
