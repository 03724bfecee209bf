import pytest

from tests.support import free_port


@pytest.fixture
def app(job, visit):
    def open_app(audit_share=0, **options):
        if job.project._handle.exists():
            job.project.settings(audit_share=audit_share)
        return visit(job.project.launch(port=free_port()), **options)

    return open_app


@pytest.fixture
def alike(job):
    """Twelve photos on which the council and the model differ in the same way, and names on other crops."""
    rows = {
        "council": "tomato,early blight,0.6,Tomato leaf with early blight and dark rings.",
        "model": "tomato,septoria leaf spot,0.61,Tomato leaf with small grey spots.",
    }
    for name, row in rows.items():
        job.source(name, "image,crop,disease,confidence,caption\n" + "".join(f"{n}.jpg,{row}\n" for n in range(12)))
    job.source("other-model", "image,crop,disease\nknown.jpg,apple,scab")
    job.decide("known.jpg", "somebody", crop="apple", disease="scab")
    job.project.settings(audit_share=0)
    return job


@pytest.fixture
def mine(job):
    """The decisions made in the app, oldest first."""

    def read(*columns):
        rows = job.project.decisions().query("reviewer != 'somebody'").sort_values("at")[list(columns)]
        return rows.astype(object).where(rows.notna(), None).to_numpy().tolist()

    return read
