"""A tree's report, and its page in the viewer."""

import csv
import shutil

import pytest
from playwright.sync_api import expect

import ch_ray
from ch_ray import api
from ch_ray.bench.browser import chromium, find_chromium
from ch_ray.cli.main import main
from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import ask_to_stop
from ch_ray.report.page import write_report
from ch_ray.report.trinity import growth, scores
from ch_ray.report.trinity.parts import recorded_parts
from ch_ray.trinity.archive import Archive
from ch_ray.trinity.records import Offer, Route, Tally
from tests.viewer.viewing import viewing

MARKUP = "<img src=x onerror=alert(1)>"


def changed(value, **update):
    return value.model_copy(update=update)


def rows(folder, name):
    with (folder / f"tables/{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def cells(table, *titles):
    places = [[column.title for column in table.columns].index(title) for title in titles]
    return [tuple(row[at] for at in places) for row in table.rows]


def with_settings(plan, group, **update):
    return changed(
        plan, settings=changed(plan.settings, **{group: changed(getattr(plan.settings, group), **update)})
    )


@pytest.fixture
def bare(grown, tmp_path):
    """A copy with no episodes, in which the models wrote markup."""
    path = shutil.copytree(grown.path, tmp_path / "tree", ignore=shutil.ignore_patterns("runs", "calls"))
    record = path / "rounds/001.json"
    text = record.read_text().replace("It cannot count.", MARKUP).replace("There are socks.", f"={MARKUP}")
    record.write_text(text)
    (path / "about.txt").write_text("Made by a script.")
    return path


def test_a_report_needs_only_the_records(grown, bare):
    write_report(Folder(bare))
    page = (bare / "report.html").read_text()
    assert "Made by a script." in page
    assert MARKUP not in page
    assert "&lt;img src=x" in page
    assert "held by count, count.pairs" in page
    assert f"runs/{grown.turn('count').changes[0].evidence[0].episode}, step 1" in page
    drawn = {file.stem for file in bare.glob("figures/*.pdf")}
    assert drawn == {"tree", "scores", "regressions", "routing", "transfer"}
    assert [(float(row["train, cold"]), float(row["unseen, prepared"])) for row in rows(bare, "scores")] == [
        (each.train, each.unseen_prepared) for each in grown.status.rounds
    ]
    assert {row["node"]: row["verdict"] for row in rows(bare, "inheritance")} == {
        "count.luck": "declined",
        "count.pairs": "taken",
    }
    assert rows(bare, "routes")[-1]["rationale"] == f"'={MARKUP}"
    assert {row["role"]: int(row["calls"]) for row in rows(bare, "roles")} == {
        role: cost.calls for role, cost in grown.status.roles.items()
    }


def test_a_bad_route_is_a_regression_and_the_oracle_does_not_hide_it(grown):
    first, last = grown.archive.rounds
    lost = changed(last.cold["secret"], route=Route(node=None, rationale="None was valid."))
    archive = Archive(
        grown.archive.folder, grown.archive.plan, [first, changed(last, cold=last.cold | {"secret": lost})]
    )
    assert ("secret", -50, "1") in cells(scores.by_task(archive), "task", "since round 0", "fell in round")
    ways = cells(scores.routing(archive), "router", "hindsight oracle (not a result)")
    assert (0, 100) in [(router.median.value, oracle.median.value) for router, oracle in ways]
    assert cells(scores.by_round(archive), "unseen, cold")[1][0].median.value == 0


def test_a_technical_failure_is_counted_apart_and_decides_nothing(grown):
    first, last = grown.archive.rounds
    trial, turn = last.cold["secret"], grown.turn("count")
    won, other = trial.results[trial.route.node]
    failed = changed(trial, results={trial.route.node: (won, changed(other, score=0, failure="It crashed."))})
    contest = changed(turn.changes[0].on_tasks, after=Tally(episodes=6, completions=0, score=0, failures=6))
    turn = changed(turn, changes=(changed(turn.changes[0], on_tasks=contest, kept=False),))
    last = changed(last, cold={"secret": failed}, turns=(turn,))
    archive = Archive(grown.archive.folder, grown.archive.plan, [first, last])
    assert cells(growth.failures(archive), "of", "episodes", "cause") == [
        ("secret", 1, "It crashed."),
        ("count", 6, None),
    ]
    assert cells(growth.changes(archive), "gain on tasks", "verdict") == [(None, "undecided")]
    assert cells(scores.by_round(archive), "unseen, cold")[1][0].median.value == 100


def test_a_tree_that_is_being_induced_has_a_report(grown, bare):
    shutil.rmtree(bare / "rounds")
    (bare / "tree-status.json").unlink()
    Archive(Folder(bare), grown.archive.plan).keep_plan(changed(grown.archive.plan, tree=None))
    write_report(Folder(bare))
    page = (bare / "report.html").read_text()
    assert all(words in page for words in ("yet to be induced", "No round has been", "has not finished"))


def test_what_a_tree_did_without_is_left_out(grown):
    plan = with_settings(changed(grown.archive.plan, unseen={}), "explorer", rivals=False)
    rounds = [
        changed(each, turns=(), prepared=None, cold={task: each.cold[task] for task in plan.train})
        for each in grown.archive.rounds
    ]
    turn = grown.turn("count.pairs")
    offer = Offer(
        after=0,
        node=turn.node,
        inheritance=changed(turn.inheritances[0], giver="run a"),
        holding=turn.holding,
    )
    parts = {
        each.section.id: each for each in recorded_parts(Archive(grown.archive.folder, plan, rounds, [offer]))
    }
    assert not {"transfer", "worlds"} & parts.keys()
    assert not parts["router"].section.plates
    assert not parts["router"].section.tables
    titles = [column.title for column in parts["scores"].section.tables[0].head]
    assert [title for title in titles if "," in title] == ["train, cold"]
    assert parts["modules"].stories[0].cards[0].title == "After round 0: offered to count.pairs by run a"


def test_trees_are_compared_only_with_trees(grown, bare, tmp_path, capsys):
    (bare / "rounds/001.json").unlink()
    Archive(Folder(bare), grown.archive.plan).keep_plan(
        with_settings(grown.archive.plan, "trinity", shape="flat")
    )
    to = ["--to", str(tmp_path / "both")]
    assert main(["report", str(grown.path), str(bare), *to]) == 0
    assert [
        (row["unlike the first"], row["round"], row["gain, unseen"])
        for row in rows(tmp_path / "both", "trees")
    ] == [
        ("", "1", "50.0"),
        ("trinity.shape=flat", "0", ""),
    ]
    assert main(["report", str(bare), str(next(grown.path.glob("runs/*"))), *to]) == 2
    assert main(["report", str(bare), "--label"]) == 2
    said = capsys.readouterr().err
    assert "compared only with other trees" in said
    assert "--label is for runs and sweeps" in said
    with pytest.raises(UsageError, match="Load one of the episodes"):
        ch_ray.load(grown.status)


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_tree_is_reported_unless_it_was_stopped_by_hand_and_a_fault_does_not_spoil_it(
    grown, bare, monkeypatch, by_hand
):
    (bare / "rounds/001.json").write_text("{")
    if by_hand:
        ask_to_stop(Folder(bare), "enough")
    monkeypatch.setattr(api, "grow_tree", lambda *_: changed(grown.status, dir=str(bare), state="stopped"))
    status = api.trinity()
    assert (status.state, "it has no report" in status.reason) == ("stopped", not by_hand)


@pytest.mark.skipif(not find_chromium(), reason="needs Chromium: apt install chromium")
def test_the_viewer_follows_a_tree_and_opens_the_step_that_is_cited(grown, bare):
    episode = grown.turn("count").changes[0].evidence[0].episode
    shutil.copytree(grown.path / "runs" / episode, bare / "runs" / episode)
    waiting = (bare / "rounds/001.json").rename(bare / "waiting")
    expect.set_options(timeout=60_000)
    with viewing(bare) as viewer, chromium() as browser:
        page, faults = browser.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.goto(viewer.link)
        expect(page.locator("#part-modules")).to_contain_text("None has been proposed.")
        waiting.rename(bare / "rounds/001.json")
        page.get_by_text("module counter", exact=True).first.click()
        expect(page.locator("#part-modules dd").first).to_have_text(MARKUP)
        expect(page.locator("#part-modules")).to_contain_text("(not in this folder)")
        page.locator("#part-modules a").first.click()
        expect(page.locator(".transcript h2")).to_have_text("Step 1")
        expect(page.locator("h1")).to_have_text(episode)
        page.go_back()
        expect(page.locator("#part-modules dd").first).to_be_visible()
        assert not faults
        wish = b'{"action": "rollback", "version": 0, "base": 0}'
        status, said, _ = viewer.ask(f"api/wish?run={episode}", {"Content-Type": "application/json"}, wish)
        assert (status, "cannot be edited" in said) == (400, True)
        assert viewer.ask("api/timeline?run=..")[0] == 400
