"""Reports of many runs, through the command."""

import base64
import csv
import shutil
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest
from matplotlib.font_manager import get_font_names

import ch_ray
from ch_ray import api
from ch_ray.bench.server import ScriptedServer
from ch_ray.envs.games.lantern.opening import cartridge
from ch_ray.envs.tasks.episodes import episode_seed
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import Member, Roster
from ch_ray.report.measures.gathering import Choices, gather
from ch_ray.report.page import write_report
from ch_ray.report.tables.progress import paired, runs, summary
from tests.envs.pebble import pebble
from tests.playing import add, call, press, scripted, served
from tests.report.hanoi import solution, solver
from tests.report.test_page import HOSTILE, Page
from tests.report.trials import rows

GUESS = Path(__file__).parents[1] / "envs/tasks/own/guess.py"

ODD = "=$\\frac{$ _<b>\x1b火"
PLAYED = {"minimal": 20, "expert": 0, ODD: 1}
"""How often each dithers. Minimal runs out of steps."""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    root, members = tmp_path_factory.mktemp("sweep"), []
    for number, (condition, dithering) in enumerate(PLAYED.items()):
        for seed in range(2):
            name, first = (
                f"{number}-{seed}",
                [add("memory", id="$\\bad{$", content=HOSTILE)] * (condition == ODD),
            )
            members.append(Member(name=name, cell={"seed": str(seed)}, condition=condition))
            with ScriptedServer(solver(seed, dithering=dithering // (1 + 4 * seed), first=first)) as server:
                api.run(
                    *(
                        *served(server),
                        "model.price.input=1",
                        "model.price.cached=0.1",
                        "model.price.output=1",
                    ),
                    *(
                        "task=hanoi",
                        "cluster=inline",
                        "refiner.enabled=false",
                        "limits.steps=26",
                        f"seed={seed}",
                    ),
                    f"harness.name={'continual' if condition == ODD else condition}",
                    f"out={root}/runs/{name}",
                )
    shutil.copytree(root / "runs/1-0", root / "runs/torn")
    journal = next((root / "runs/torn/journal").iterdir())
    journal.write_bytes(b"?" + journal.read_bytes())
    members += [Member(name=name, cell={"seed": "2"}, condition="expert") for name in ("torn", "later")]
    Roster(members=tuple(members)).write(Folder(root))
    write_report(Folder(root))
    return root


def table(folder, name):
    with (folder / "tables" / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_sweep_ends_with_one_page_and_every_figure_as_svg_and_pdf(played):
    names = ("figure-3-edits", "figure-5-milestones", "figure-6-cost")
    files = sorted(file.name for file in (played / "figures").iterdir())
    assert files == [f"{name}.{kind}" for name in names for kind in ("pdf", "svg")]
    assert all(b"/FontFile2" in (played / "figures" / f"{name}.pdf").read_bytes() for name in names)
    page = Page(played / "report.html")
    sources = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    shown = {base64.b64decode(each.removeprefix("data:image/svg+xml;base64,")) for each in sources}
    assert shown == {(played / "figures" / f"{name}.svg").read_bytes() for name in names}
    links = [
        attributes["href"] for _, attributes in page.tags if not attributes.get("href", "#").startswith("#")
    ]
    assert {"tables/paired.tex", "figures/figure-6-cost.pdf"} < set(links)
    assert all((played / link).is_file() for link in links)


def test_names_stay_text_in_figures_and_pages(played):
    def texts(name):
        return set(ElementTree.parse(played / "figures" / f"{name}.svg").getroot().itertext())

    assert {"=$\\frac{$ _<b> 火 (n=2)", "a run ended short", "disk_4_home"} < texts("figure-5-milestones")
    assert "$\\bad{$" in texts("figure-3-edits")
    assert "cost with no cache discount" in texts("figure-6-cost")
    assert not {"b", "script"} & dict(Page(played / "report.html").tags).keys()


@pytest.mark.skipif("Droid Sans Fallback" not in get_font_names(), reason="needs fonts-droid-fallback")
def test_a_pdf_takes_the_letters_that_its_font_lacks_from_another(played):
    assert b"DroidSansFallback" in (played / "figures/figure-5-milestones.pdf").read_bytes()


def test_every_member_is_listed_and_one_that_never_got_there_is_counted(played):
    states = {row["run"]: row["state"] for row in table(played, "runs")}
    assert (states["0-0"], states["torn"], states["later"], len(states)) == (
        "finished",
        "unreadable",
        "not begun",
        8,
    )
    last, moves = table(played, "milestones")[-1], [len(solution(seed)) for seed in range(2)]
    assert float(last["expert (n=2)"]) == sum(moves) / 2
    bounds = [last[f"minimal (n=2){part}"] for part in ("", " at least", " at most", " known")]
    assert bounds == ["", str((26 + 8 + moves[1]) / 2), "", "1"]


def test_runs_from_anywhere_are_compared_and_an_old_figure_does_not_linger(played, ch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(played, "comparison", ignore=shutil.ignore_patterns("runs", "sweep.json"))
    (mine := tmp_path / "comparison/figures/mine.svg").touch()
    runs = [played / "runs" / name for name in ("0-1", "1-1", "1-1/../1-1")]
    status, out, _ = ch("report", *runs, "--baseline", "expert", "--count-from", "disk_4_home")
    assert (status, out) == (0, f"{tmp_path}/comparison/report.html\n")
    pair = table(tmp_path / "comparison", "paired")[-1]
    # All its dithering came before the first milestone.
    assert [float(pair["difference"]), pair["condition"], pair["against"], pair["n"]] == [
        0,
        "minimal",
        "expert",
        "1",
    ]
    assert (mine.exists(), mine.with_name("figure-3-edits.svg").exists()) == (True, False)


def test_runs_with_one_label_and_other_settings_are_not_pooled(played, play):
    other = play(solver(0), "task=hanoi", "harness.name=expert", "limits.steps=1")
    study = gather([Folder(played), other.folder], Choices())
    assert {group.condition: group.n for group in study.groups if "expert" in group.condition} == {
        "expert refiner.enabled=false": 2,
        "expert refiner.enabled=true": 1,
    }


def test_two_cartridges_are_not_pooled_and_only_a_task_has_a_score(played, play, tmp_path):
    folders = [Folder(played / "runs/1-0")]
    for name, rom in {"lantern": cartridge(0), "pebble": pebble()}.items():
        (file := tmp_path / f"{name}.gb").write_bytes(rom)
        given = ("game=gameboy", f"rom={file}", "harness=minimal", "limits.steps=1")
        folders.append(play(scripted(press("A")), *given).folder)
    found = rows(summary(gather(folders, Choices())))
    assert [(row["game"], row["n"], row["score"]) for row in found] == [
        ("hanoi", 1, 100),
        *[("gameboy", 1, None)] * 2,
    ]
    assert found[1]["condition"].startswith("minimal rom=LANTERN ")


def test_a_task_is_won_by_all_its_episodes_and_conditions_are_paired_by_score(play):
    def playing(*wins):
        numbers = [Random(episode_seed(0, at)).randint(1, 9) for at in (1, 2, 3)]
        guesses = [[each] if won else [each % 9 + 1] * 4 for each, won in zip(numbers, wins, strict=True)]
        return scripted(*(call("act", action=str(guess)) for each in guesses for guess in each))

    words = (f"task={GUESS}", "episodes=3", "harness=minimal")
    late = play(playing(False, True, True), *words)
    whole = play(playing(True, True, True), *words, "harness.name=whole")
    study = gather([late.folder, whole.folder], Choices())
    assert [row["won"] for row in rows(summary(study))] == [0, 1]
    assert [row["score"] for row in rows(runs(study))] == [66.67, 100]
    assert [each.presses for each in study.trials[0].arrivals if each.name == "1_completed"] == [5]
    first = rows(paired(study))[0]
    assert (first["measure"], first["difference"]) == ("score", pytest.approx(33.33))


def test_a_run_that_finished_in_a_stall_is_marked_in_the_sweeps_table_and_report(serve, ch, tmp_path):
    words = (*served(serve(lambda _: press("B"))), "harness=minimal", "stall_warning=2", "limits.steps=4")
    status, said, _ = ch("sweep", *words, "cluster=inline", f"out={tmp_path}")
    assert (status, "was reached; nothing new in its last" in said) == (0, True), said
    assert "no progress" in (tmp_path / "report.html").read_text()


def test_runs_that_inherit_edits_by_hand_count_and_the_table_says_so(play, ch):
    def heir(parent):
        return play(
            solver(0), "task=hanoi", "limits.steps=1", "harness=bootstrap-frozen", f"bootstrap={parent.path}"
        )

    parent = play(solver(0), "task=hanoi", "limits.steps=1")
    before = heir(parent)
    assert ch("harness", "pin", parent.path, "prompt")[0] == 0
    heirs = before, (child := heir(parent)), heir(child)
    assert ["edited by hand" in "".join(each.status.warnings) for each in heirs] == [False, True, True]
    results = summary(gather([each.folder for each in heirs], Choices()))
    assert results.note.endswith("edited by hand: 2 of 3 under bootstrap-frozen.")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--baseline exprt", "Did you mean expert?"),
        ("--count-from start", "They have: disk_4_home"),
        ("--subagent nobody", "is not a sub-agent of these runs. They have: none."),
        ("--label", "nothing to label"),
        ("--label limits.usd=3", "Its budget is --label-usd"),
        ("--label-usd nan", "not a number of dollars"),
        ("nowhere", "there is no such folder"),
    ],
)
def test_a_mistake_is_named(played, ch, arguments, words):
    status, out, error = ch("report", played, *arguments.split())
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert words in error


def test_a_sweep_that_has_not_begun_has_a_report(tmp_path):
    Roster(members=(Member(name="a", cell={}, condition="minimal"),)).write(Folder(tmp_path))
    write_report(Folder(tmp_path))
    assert table(tmp_path, "runs")[0]["state"] == "not begun"


def test_a_shared_harness_counts_once_and_each_run_has_its_own_edits(serve, tmp_path):
    def script(request):
        return add("memory", content=f"Seed {request.seed}.")

    settings = {"task": "hanoi", "cluster": "inline", "harness.share": "team", "limits.steps": 3}
    api.sweep(*served(serve(script)), settings, seed=range(2), out=tmp_path)
    [summary], [edits] = table(tmp_path, "summary"), table(tmp_path, "edits")
    assert (summary["n"], summary["runs"], float(edits["the agent"])) == ("1", "2", 3)
    assert max(run.status.harness_version for run in ch_ray.load(tmp_path).values()) == 6
    assert "are not independent" in Page(tmp_path / "report.html").text
