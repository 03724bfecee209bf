import pytest

from tests.support import free_port


@pytest.fixture
def app(job, visit):
    """Opens `/review`, which loads sooner than Gradio's page. `path=""` opens that one."""

    def open_app(audit_share=0, path="review", **options):
        if job.project._handle.exists():
            job.project.settings(audit_share=audit_share)
        return visit(job.project.launch(port=free_port()) + path, **options)

    return open_app
