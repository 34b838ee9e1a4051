import json
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from ch_ray.bench.server import Fault
from ch_ray.errors import RunError, UsageError
from ch_ray.growing.launch import grow_tree
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import ask_to_stop
from ch_ray.models.protocol import Assistant
from ch_ray.trinity.archive import Archive
from ch_ray.trinity.standings import standing
from tests.playing import call, results
from tests.processes import launched, wait_for
from tests.trinity.cast import (
    IDLE,
    RIGHT,
    attempt_of,
    cast,
    change,
    evidence,
    node_of,
    tasks,
    tool_of,
    words,
)
from tests.trinity.worlds.samples import BAD, GOOD, reply_for

ALONE = (f"trinity.train={tasks('Parity')}", "trinity.unseen=[]", "trinity.skills=false")
ON_TASKS = (*ALONE, "trinity.practice=tasks")


def test_a_round_raises_the_score_on_both_splits(grown, ch):
    status = json.loads(ch("status", grown.path, "--json")[1])
    assert (status["state"], status["reason"]) == ("finished", "trinity.rounds=1 was reached")
    assert [(each["train"], each["unseen"]) for each in status["rounds"]] == [(50, 50), (83.33, 100)]
    assert {role: cost["calls"] for role, cost in status["roles"].items()} == {
        "explorer": len(grown.asked("act", "task_skill")),
        "evolver": 6,
        "creator": 1,
        "router": 8,
    }
    assert "1 of 2" in ch("status", grown.path)[1]


def test_a_child_inherits_on_more_completions_and_not_on_a_tie(grown):
    [won], [tied] = (grown.turn(node).inheritances for node in ("count.pairs", "count.luck"))
    assert (won.contest.before.completions, won.contest.after.completions, won.taken) == (1, 2, True)
    assert (tied.contest.before.completions, tied.contest.after.completions, tied.taken) == (1, 1, False)
    held = {node: [each.id for each in own.entries] for node, own in grown.archive.holdings.items()}
    assert held == {"root": [], "count": ["counter"], "count.luck": ["murmur"], "count.pairs": ["counter"]}


def test_a_change_stays_unless_validation_falls(grown):
    [harmful], [idle] = (grown.turn(node).changes for node in ("count.pairs", "count.luck"))
    assert (harmful.on_tasks.before.score, harmful.on_tasks.after.score, harmful.kept) == (100, 0, False)
    assert idle.kept
    assert idle.on_tasks.before == idle.on_tasks.after
    assert idle.in_world.holds


def test_a_world_is_built_once_and_reused_below(grown):
    built, reused = (grown.turn(node).practice for node in ("count", "count.luck"))
    assert built.attempts[-1].check == "admitted"
    assert (reused.world, reused.design) == (built.world, None)
    assert (grown.path / f"worlds/{built.world}.py").read_text() == built.attempts[-1].world.text


def test_unseen_tasks_reach_neither_creator_nor_evolver(copied, grow, grown):
    again = grow("trinity.rounds=2")
    for tree in (grown, again):
        private = [each.model_dump_json().lower() for each in tree.asked("diagnosis", "module_change")]
        private += [each.model_dump_json().lower() for each in tree.asked("write_world")]
        assert private
        assert not [text for text in private if "zanzibar" in text or "secret-" in text]
    assert any("ZANZIBAR" in each.system for each in grown.asked("act"))
    assert "misleader: undone" in str(again.asked("diagnosis"))


def test_the_router_is_told_no_name_or_split_and_only_the_prepared_one_has_met_the_task(grown):
    cold, prepared = (
        each.messages[0].text for each in grown.asked("route") if "ZANZIBAR" in each.messages[0].text
    )
    assert not {"secret", "unseen"} & set((cold + prepared).lower().split())
    assert "ZANZIBAR" not in cold.partition("# The harnesses")[2]
    assert "ZANZIBAR" in prepared.partition("# The harnesses")[2]


def test_a_task_skill_is_in_force_only_after_preparation(grown):
    advised = {"Look before you speak." in each.system for each in grown.asked("act")}
    assert advised == {True, False}
    last = grown.archive.rounds[-1]
    assert last.prepared["secret"].skills["count"] == "Look before you speak."
    assert not last.cold["secret"].skills


def test_an_invalid_route_scores_nothing_beside_the_yardsticks(grow):
    tree = grow(
        *(f"trinity.train={tasks('Socks', 'Coin')}", "trinity.skills=false", "trinity.practice=tasks"),
        "trinity.shape=flat",
        module_change=lambda request: call(
            "module_change",
            id="own",
            file=RIGHT if node_of(request) == "count.pairs" else IDLE,
            reason="Why not.",
            evidence=evidence(request),
        ),
        route=lambda request: call("route", node="nowhere", rationale="Lost."),
    )
    scores = {
        way: standing(tree.archive.rounds[1].cold, "unseen", way).score
        for way in ("router", "random", "oracle")
    }
    assert scores == {"router": 0, "random": 75, "oracle": 100}
    assert not tree.asked("write_world")
    assert not tree.archive.turns[0].inheritances


def test_each_kind_of_bad_world_is_refused_and_its_lesson_becomes_a_rule(grow):
    drafts = iter([*BAD.values(), GOOD])
    tree = grow(
        *(*ALONE, f"creator.attempts={len(BAD) + 1}", "creator.audit.instances=24"),
        write_world=lambda request: call("write_world", **reply_for(next(drafts), "Play it first.")),
    )
    attempts = tree.turn("count").practice.attempts
    assert [each.check for each in attempts if not each.retuned][: len(BAD)] == [*BAD]
    assert attempts[-1].check == "admitted"
    assert [rule.text for rule in tree.archive.rounds[1].rules] == ["Play it first."]


def test_false_evidence_and_modules_that_fail_go_back_to_the_evolver(grow):
    def mistaken(request):
        [cited] = evidence(request)
        mistakes = [
            {"evidence": [cited | {"episode": "secret-1000"}]},
            {"evidence": [cited | {"step": 9}]},
            {"evidence": [cited | {"quote": "It never said this."}]},
            {"file": RIGHT.replace("% 2", "% 1")},
            {"file": RIGHT.replace("# module_class: reasoning\n", "")},
            {},
        ]
        if "# id: counter" in request.messages[0].text:
            mistakes = [{"file": f"{RIGHT}# A comment.\n"}, {"id": "twin"}, *[{"file": "pass"}] * 4]
        arguments = json.loads(change(request).calls[0].arguments) | mistakes[attempt_of(request)]
        return call("module_change", **arguments)

    tree = grow(*ON_TASKS, "evolver.attempts=6", "evolver.changes=2", module_change=mistaken)
    first, second = (results(tree.asked("module_change")[at]) for at in (5, 8))
    causes = ["no episode", "no step 9", "does not say", "example 2 fails", "module_class is missing"]
    causes += ["changes nothing", "counter under another name"]
    assert all(cause in said for cause, said in zip(causes, first + second, strict=True))
    turn = tree.turn("count")
    assert [each.kept for each in turn.changes] == [True]
    assert "no change" in turn.notes[0]


@pytest.mark.parametrize(
    ("tool", "answer"),
    [("diagnosis", {"missing": ""}), ("module_change", {"id": "none", "file": "", "reason": "All is well."})],
)
def test_the_evolver_may_leave_a_node_as_it_is(grow, tool, answer):
    tree = grow(*ON_TASKS, "evolver.changes=2", **{tool: lambda request: call(tool, **answer)})
    turn = tree.turn("count")
    assert (turn.changes, len(turn.notes), len(tree.asked(tool))) == ((), 1, 1)


def test_a_technical_failure_is_no_loss(grow):
    tree = grow(
        f"trinity.train={tasks('Broken')}", *ON_TASKS[1:], "trinity.shape=global", "explorer.retries=1"
    )
    won, failed = tree.archive.rounds[0].cold["broken"].results["root"]
    assert won.completed
    assert "the cable is loose" in failed.failure
    assert tree.status.rounds[0].train == 100
    assert tree.turn("root").changes[0].on_tasks.before.episodes == 1


def test_a_model_that_is_away_stops_the_tree_and_fails_no_episode(grow, serve, tmp_path, ch):
    server = serve(cast())
    away = ("model.base_url=http://127.0.0.1:1/v1", "outage.first_seconds=0")
    status, _, errors = ch("trinity", "run", *words(server, tmp_path, *ON_TASKS, *away))
    assert status == 1
    assert "has not answered" in errors
    assert not list(tmp_path.glob("tree/runs/*/result.json"))
    assert grow(*ON_TASKS).status.rounds[1].train == 100


def test_the_tree_is_induced_from_training_tasks_and_then_frozen(grow):
    def catalogue(request):
        wide = {
            "key": "count",
            "description": "Count.",
            "tasks": ["parity", "socks", "coin"][: 2 + attempt_of(request)],
        }
        return call(
            "catalogue", capabilities=[{"key": "a", "description": "Pairs.", "tasks": ["socks"]}, wide]
        )

    given = ("trinity.tree=null", "trinity.modules=false", "trinity.skills=false")
    analysis = lambda request: call("analysis", demands=["Counting."], evidence=evidence(request))  # noqa: E731
    tree = grow(*given, "trinity.rounds=0", analysis=analysis, catalogue=catalogue)
    assert "Give coin from 1" in results(tree.asked("catalogue")[1])[0]
    nodes = [(each.id, each.parent, each.tasks) for each in tree.archive.tree.nodes]
    assert nodes == [
        ("root", None, ()),
        ("count", "root", ("parity", "coin")),
        ("count.a", "count", ("socks",)),
    ]
    assert "ZANZIBAR" not in str(tree.asked("analysis", "catalogue"))
    again = grow(*given)
    assert (again.archive.tree, again.requests, len(again.status.rounds)) == (tree.archive.tree, [], 2)


def test_a_catalogue_that_never_holds_is_an_error(grow):
    nothing = {tool: lambda request: Assistant(text="No.") for tool in ("analysis", "catalogue")}
    with pytest.raises(RunError, match="gave no catalogue"):
        grow(*ON_TASKS, "trinity.tree=null", **nothing)


def test_the_budget_stops_every_role_and_a_higher_one_goes_on(grow):
    priced = (*ON_TASKS, "model.price.input=1000", "model.price.output=0", "trinity.at_once=1")
    assert not grow(*priced, "trinity.usd=0").requests
    first = grow(*priced, "trinity.usd=0.001")
    assert (first.status.state, first.status.reason) == ("stopped", "trinity.usd=0.001 was reached")
    assert len(first.requests) == 1
    assert not grow(*priced, "trinity.usd=0.001").requests
    rest = grow(*priced, "trinity.usd=null")
    assert rest.status.state == "finished"
    assert sum(cost.calls for cost in rest.status.roles.values()) == 1 + len(rest.requests)
    assert rest.status.usd > first.status.usd > 0


def test_a_refused_request_ends_no_round_and_a_silent_router_may_be_corrected(grow, tmp_path):
    with pytest.raises(RunError, match="evolver's request was refused"):
        grow(*ON_TASKS, "router.model=relay", diagnosis=lambda request: Fault(400))
    assert grow(*ON_TASKS, "evolver.shown=1").status.rounds[1].kept == 1


def test_an_episode_that_was_stopped_does_not_hold_up_its_tree(grow, grown, tmp_path):
    [first, _] = grown.archive.rounds[0].cold["parity"].results["count"]
    ask_to_stop(Folder(tmp_path / "tree" / "runs" / first.episode), "by hand")
    tree = grow(*ON_TASKS, "trinity.rounds=0")
    assert tree.archive.rounds[0].cold["parity"].results["count"][0] == first


def test_a_relayed_role_is_answered_from_outside_and_a_stop_keeps_its_answer(serve, tmp_path, ch):
    given, tree = words(serve(cast()), tmp_path, *ON_TASKS, "evolver.model=relay"), tmp_path / "tree"
    asked = []
    for answers in (True, False):
        with ThreadPoolExecutor(1) as thread:
            growing = thread.submit(grow_tree, given, lambda _: None)
            wait_for(lambda growing=growing: growing.done() or list(tree.glob("relay/*.json")))
            try:
                request = json.loads(ch("relay", tree, "--json", "--full")[1])
                asked.append((request["role"], request["tools"][0]["name"]))
                if answers:
                    episode = re.search(r"## (\S+): ", request["messages"][0]["text"])[1]
                    cited = [{"episode": episode, "step": 1, "quote": "The number is"}]
                    ch(
                        "relay",
                        tree,
                        "--answer",
                        json.dumps({"diagnosis": {"missing": "Sums.", "evidence": cited}}),
                    )
            finally:
                ch("stop", tree)
        assert (growing.result().state, growing.result().reason) == ("stopped", "ch stop asked it to")
    assert asked == [("evolver", "diagnosis"), ("evolver", "module_change")]


def test_another_experiment_is_refused(copied, grow):
    for word, said in (
        ("seed=1", "seed was 0"),
        ("limits.idle_steps=9", "idle_steps was 100"),
        ("explorer.training=3", "training was 2"),
        ("trinity.unseen=[]", r"unseen was \[secret"),
    ):
        with pytest.raises(UsageError, match=said):
            grow(word)


def test_a_round_that_is_killed_on_ray_resumes_to_the_same_tree(grown, serve, tmp_path):
    """First its actor is killed while siblings wait for their changes together, and then everything."""
    script, waiting, routing = cast(), set(), Event()
    freed = {"module_change": Event(), "route": Event()}

    def held(request):
        if (tool := tool_of(request)) == "module_change" and "." in node_of(request):
            waiting.add(node_of(request))
            freed[tool].wait()
        if tool == "route":
            routing.set()
            freed[tool].wait()
        return script(request)

    server = serve(held)
    try:
        with launched("trinity", "run", *words(server, tmp_path, "cluster=local")) as process:
            wait_for(lambda: len(waiting) == 2 or process.poll() is not None, 280)
            process.actor("Agent").kill()
            freed["module_change"].set()
            wait_for(lambda: routing.is_set() or process.poll() is not None, 280)
            assert process.poll() is None, process.finish()
            process.signal_group(signal.SIGKILL)
    finally:
        for event in freed.values():
            event.set()
    folder = Folder(tmp_path / "tree")
    assert len(Archive.read(folder).rounds) == 1
    grow_tree(words(server, tmp_path), lambda _: None)
    assert Archive.read(folder).rounds == grown.archive.rounds
    paid = [tool_of(each) for each in server.requests]
    assert [paid.count(tool) for tool in ("act", "diagnosis", "write_world")] == [
        len(grown.asked("act")),
        3,
        1,
    ]
