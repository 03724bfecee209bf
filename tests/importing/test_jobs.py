"""Imports as stored jobs."""

import pytest

from reviewer.services import jobs
from reviewer.services.imports import ImportDecisions, ImportLabels, parse_options


def interrupt(*_):
    raise KeyboardInterrupt


def stop_and_resume(job, settings):
    handle = job.project._handle
    with pytest.raises(KeyboardInterrupt):
        jobs.run(handle, settings, "python", interrupt)
    record = jobs.recent(handle, [settings.kind])[0]
    stored = jobs.settings(record)
    assert (record.state, str(stored.path), stored.options) == ("stopped", str(settings.path), settings.options)
    return job.project.resume_job(record.number)


def test_an_import_of_labels_resumes_with_its_mapping(job):
    table = job.usual().table("coded.csv", "leaf,finding\na.jpg,1\nb.jpg,1")
    options = parse_options(
        {"image": "leaf", "disease": "finding"}, {"disease": {1: "rust"}, "crop": "teff"}, None, None
    )
    stop_and_resume(job, ImportLabels(table, "survey", "llm", job.folder, options))
    assert job.project.labels("survey")[["crop", "disease"]].to_numpy().tolist() == [["teff", "rust"]] * 2
    assert job.project.status()["sources"]["survey"]["kind"] == "llm"


def test_an_import_of_decisions_resumes_and_its_record_names_what_was_left_out(job):
    sheet = job.usual().table("sheet.csv", "image,finding\na.jpg,rust\nlost.jpg,rust")
    options = parse_options({"disease": "finding"}, None, None, "utf-8")
    assert stop_and_resume(job, ImportDecisions(sheet, "ana", job.folder, options)).decisions == 1
    assert job.project.decisions().reviewer.tolist() == ["ana"]
    assert "sheet.csv, row 3: 'lost.jpg': it is no imported photo" in job.project.jobs().message.iloc[-1]
