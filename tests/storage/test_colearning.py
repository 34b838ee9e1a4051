from ch_ray import api
from ch_ray.journal.ledger import read_run
from tests.colearn.conftest import room  # noqa: F401
from tests.colearn.pupils import TASK, marks
from tests.playing import call


def test_a_student_in_a_bucket_continues_with_its_optimiser_and_its_runs_fork(room, folder, tmp_path):  # noqa: F811
    judge = room.hire("judge", lambda request: marks(0))[1]
    teacher = room.hire("teacher", lambda request: call("act", action="A C"))[1]
    words = *TASK, *judge, *teacher, "judge.form=rubric", "colearn.steps=2"
    room.colearn(*words, "colearn.iterations=1", out=str(folder))
    done = room.colearn(*words, out=str(folder))
    assert [(each.played, each.live, each.labels) for each in done.iterations] == [(None, 1, 2), (1, 2, 2)]
    # Each sitting had a disk of its own.
    assert room.courses[1].start.name == room.courses[0].into.name
    assert room.courses[1].start.folder != room.courses[0].into.folder
    assert folder.get("students/student/adapters/0002/optimizer.safetensors")
    assert read_run(done.runs[0]).adapted.address == str(folder.child("students/student/adapters/0001"))
    api.fork(str(done.runs[0]), 3, out=tmp_path / "fork", cluster="inline", limits={"steps": 4})
    assert (len(room.requests), room.requests[-1].adapter.name) == (5, room.courses[0].into.name)
