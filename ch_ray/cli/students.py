"""The students of `ch colearn`, in words."""

import re
from collections.abc import Iterator

from ch_ray.journal.training import StudentStatus, TrainingStatus


def student_lines(training: TrainingStatus) -> list[str]:
    lines = []
    for student in training.students:
        doing = f", {student.activity}" if student.activity else ""
        lines.append(
            f"Student     {student.name}: {student.iterations} of {training.iterations} iterations{doing}"
        )
        if student.iterations:
            lines.append(f"  last      {_last(student)}")
            lines.append(
                f"  in all    {student.lessons:,} lessons, {student.labels:,} of them by the teacher; "
                f"{student.rolled_back} rolled back"
            )
        if student.adapter:
            lines.append(f"  adapter   version {student.adapter_version}, in {student.adapter}")
    return lines


def student_news(training: TrainingStatus) -> Iterator[tuple[str, str]]:
    """For a log: who, and words that change only when something has happened."""
    # A warm-up counts its steps, and a wait its seconds.
    yield "training", re.sub(r"\s*(\(next try.*|,? step [\d,]+.*)", "", training.reason)
    for student in training.students:
        if student.iterations:
            adapter = (
                "no adapter" if student.adapter_version is None else f"adapter {student.adapter_version}"
            )
            yield student.name, f"iteration {student.iterations} done: {_last(student)}; {adapter} is live"


def _last(student: StudentStatus) -> str:
    said = ["no reward" if student.reward is None else f"reward {student.reward:.2f}"]
    if student.held_out_loss:
        said.append("held-out loss {:.3f} to {:.3f}".format(*student.held_out_loss))
    return ", ".join([*said, student.warning] if student.warning else said)
