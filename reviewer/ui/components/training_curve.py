"""The curve of the latest training on the Models page. It is read from the model's folder, as that run writes it."""

import math

from reviewer.charts import Axis, Line, LineChart, share_axis
from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.services import jobs, models
from reviewer.services.project import ProjectHandle
from reviewer.ui.components.html import render


def as_html(project: ProjectHandle | None) -> str:
    if not project or not (recent := jobs.recent(project, [models.Train.kind])):
        return ""
    record = max(recent, key=lambda job: (job.state == "running", job.changed))
    try:
        job = jobs.settings(record)
    except ReviewerError:  # another version started it
        return ""
    if record.dismissed or not isinstance(job, models.Train):
        return ""
    if not (curve := models.read_curve(job.out)) or not curve.points:
        return ""
    report, steps = models.describe_curve(curve), Axis(_word("step"), curve.steps)

    def line(name: str, field: str) -> Line:
        return Line(
            _word(name),
            [(p.step, y) for p in curve.points if (y := getattr(p, field)) is not None and math.isfinite(y)],
        )

    losses = [each for each in (line("training", "loss"), line("validation", "validation_loss")) if each.points]
    loss = Axis(_word("loss"), max((y for each in losses for _, y in each.points), default=1), "{:.3g}", 0.01)
    charts = [LineChart(loss.label, str(report), steps, loss, losses)] if losses else []
    if (right := line("validation", "accuracy")).points:
        share = share_axis(str(Message("figures.right")))
        charts.append(LineChart(_word("right"), str(report), steps, share, [right], first_style=1))  # as its loss
    return render("training_curve", charts=charts, name=job.out.name, report=report)


def _word(name: str) -> str:
    return str(Message(f"figures.training.{name}"))
