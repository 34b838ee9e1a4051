"""Figure 7, the curves and their tables."""

from xml.etree import ElementTree

import pytest

from ch_ray.colearn.lessons import Exam, Update
from ch_ray.colearn.records import History, Iteration, Plan, Rollout, Score, StudentHistory
from ch_ray.colearn.settings import TrainingSettings
from ch_ray.colearn.warmup.stages import Summary
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import Roster
from ch_ray.models.protocol import Adapter
from ch_ray.report.figures import learning as figures
from ch_ray.report.figures import style
from ch_ray.report.measures.learning import as_regime
from ch_ray.report.tables import learning as tables
from tests.colearn.pupils import TASK, marks
from tests.playing import call
from tests.report.test_page import Page
from tests.report.test_sweeps import table
from tests.report.trials import rows, study, trial


def iteration(number, lanes, worse=None):
    """One of each lane's two windows has no score."""
    hashes = dict.fromkeys(("state_before", "state_after", "harness_before", "harness_after"), "")
    scores = Score(first=1, last=1, reward=number / 10), Score(first=2, last=2, reward=None)
    same = {"first": 1, "last": 2, "milestones_before": 0, "scores": scores, "labels": 2, **hashes}
    rollouts = [
        Rollout(lane=lane, run=lane, milestones=way[number - 1], **same) for lane, way in lanes.items()
    ]
    exam = Exam(lessons=1, loss=1 / number)
    update = Update(adapter=Adapter(name="a", folder=""), losses=(3, 1), after=exam, worse=worse)
    return Iteration(number=number, rollouts=rollouts, update=update, played=None, live=None)


def regime(name, *students, edited=(), **settings):
    """Each student is its lanes, with their milestones in three iterations. The second is rolled back."""
    histories = {
        f"student-{at}": StudentHistory(
            tuple(lanes), tuple(iteration(n, lanes, "it rose" if n == 2 else None) for n in (1, 2, 3))
        )
        for at, lanes in enumerate(students)
    }
    lanes = [lane for each in students for lane in each]
    trials = [trial("continual", 0, [], 10, name=lane, hand_edited=lane in edited) for lane in lanes]
    return as_regime(name, History(TrainingSettings(**settings), histories), trials, alone=False)


@pytest.fixture
def drawn(monkeypatch):
    """For each of a figure's plots, its lines' heights and its crosses' places; and the caption."""
    monkeypatch.setattr(style, "plate", lambda figure, name, caption: (figure, caption))

    def drawn(draw, *regimes):
        figure, caption = draw(regimes, {}, "")
        plots = [axes.get_lines() for axes in figure.axes]
        lines = [[[*line.get_ydata()] for line in plot if line.get_marker() != "X"] for plot in plots]
        return lines, [[*line.get_xdata()] for line in plots[-1] if line.get_marker() == "X"], caption

    return drawn


def test_figure_7_has_a_line_for_every_run_and_hides_none_behind_another(drawn):
    online = regime("online", {"a": (1, 2, 4)}, {"b": (0, 0, 0)}, {"c": (0, 0, 0)})
    offline = regime("offline", {"d": (2, 3, 4)}, colearn={"offline": True})
    [lines], crosses, caption = drawn(figures.draw_milestones, online, offline)
    assert [[*map(round, line)] for line in lines] == [[0, 1, 2, 4], [0] * 4, [0] * 4, [0, 2, 3, 4]]
    assert len({line[0] for line in lines}) == 4
    assert crosses == [[2]] * 4
    assert "In offline the oracle played" in caption


def test_rewards_are_by_run_and_losses_by_student_and_no_score_is_not_a_zero(drawn):
    [rewards, trained, held_out], _, _ = drawn(
        figures.draw_curves, regime("one", {"a": [1] * 3, "b": [1] * 3})
    )
    assert (rewards, trained, held_out) == ([[0.1, 0.2, 0.3]] * 2, [[2] * 3], [[1, 1 / 2, 1 / 3]])


def test_a_median_counts_each_student_once_and_no_run_that_was_edited_by_hand():
    fed = {"a": (0, 0, 4), "b": (0, 0, 4), "c": (0, 0, 4)}
    first = regime("first", fed, {"d": (0, 0, 1)}, {"e": (0, 0, 0)}, {"f": (0, 0, 4)}, edited=["f"])
    teacher = {"model": {"provider": "gemini", "name": "big"}}
    second = regime("second", {"g": (3, 1, 2)}, colearn={"reset": True}, teacher=teacher)
    ours, theirs = rows(tables.regimes(study(*first.trials, *second.trials, regimes=(first, second))))
    assert (ours["n"], ours["runs"], ours["at the end"], ours["rollbacks"]) == (3, 6, 1, 4)
    assert (theirs["at the end"], theirs["best"]) == (2, 3)
    assert theirs["differs from the first in"] == "colearn.reset=true teacher.model.name=big"


def test_a_warm_up_alone_has_its_curves_and_no_table_of_iterations(ch, tmp_path):
    folder, stage = Folder(tmp_path), {"adapter": Adapter(name="a", folder=""), "lessons": 9, "steps": 2}
    Plan(settings=TrainingSettings(colearn={"iterations": 0}), students={"one": ("a",)}).write(folder)
    Roster(members=()).write(folder)
    sft = Update(losses=(3, 1), after=Exam(lessons=1, loss=0.5), **stage)
    grpo = Update(losses=(0, 0), rewards=(0.2, 0.4), worse="it rose", **stage)
    folder.put("warmup/adapter/warmup.json", Summary(runs=(), sft=sft, grpo=grpo).model_dump_json().encode())
    assert ch("report", tmp_path)[0] == 0
    said = set(ElementTree.parse(tmp_path / "figures/warm-up.svg").getroot().itertext())
    assert {"SFT: loss", "GRPO: reward"} < said
    assert [file.name for file in tmp_path.glob("tables/*.csv")] == ["warm-up.csv"]
    found = [
        (row["stage"], row["held-out after"], row["rolled back because"])
        for row in table(tmp_path, "warm-up")
    ]
    assert found == [("SFT", "0.5", ""), ("GRPO", "", "it rose")]


def test_ch_report_compares_a_folder_with_its_control(room, ch, tmp_path):
    judge = room.hire("judge", lambda request: marks(0.25))[1]
    words = *TASK, *judge, *room.hire("teacher", lambda request: call("act", action="A C"))[1]
    words = *words, "judge.form=rubric", "colearn.steps=2"
    room.colearn(*words, out="<b>$on$")
    room.colearn(*words, "colearn.reset=true", out="reset")
    to = tmp_path / "both"
    assert ch("report", tmp_path / "<b>$on$", tmp_path / "reset", "--to", to)[0] == 0
    for name in ("figure-7-colearning", "reward-and-loss"):
        said = "".join(ElementTree.parse(to / f"figures/{name}.svg").getroot().itertext())
        assert ("<b>$on$" in said, "reset" in said) == (True, True)
    assert "b" not in dict(Page(to / "report.html").tags)
    assert [row["differs from the first in"] for row in table(to, "colearning")] == ["", "colearn.reset=true"]
    turns = [(row["adapter"], row["reward"], row["labels"]) for row in table(to, "colearning-iterations")]
    assert turns == [("", "0.25", "2"), ("1", "0.25", "2")] * 2
    # The two runs of the reset are one student's.
    assert [(row["condition"], row["n"]) for row in table(to, "summary")] == [
        ("<b>$on$", "1"),
        ("reset", "1"),
    ]
