"""A tree as the start of a run, and as what a run or a student learns from."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from ch_ray import api
from ch_ray.bench.server import Fault
from ch_ray.colearn.warmup.gathering import gather
from ch_ray.colearn.warmup.settings import WarmupSettings
from ch_ray.errors import RunError
from ch_ray.harness.bundle import read_bundle
from ch_ray.journal.folder import Folder
from ch_ray.settings import read_settings
from ch_ray.trinity.archive import Archive
from tests.playing import add, call, press, served, together
from tests.processes import wait_for
from tests.trinity.cast import RIDDLES, cast, tool_of

SOCKS, SECRET = (f"task={RIDDLES}:{name}" for name in ("Socks", "Secret"))


def routed_to(node, then):
    return lambda request: (
        call("route", node=node, rationale="It fits.") if tool_of(request) == "route" else then(request)
    )


def test_a_game_starts_from_the_node_that_its_own_model_chose_and_is_routed_once(grown, play):
    script = routed_to(
        "count.luck", lambda request: together(add("memory", id="m", content="Hm."), press("UP"))
    )
    words = f"bootstrap={grown.path}", "model.price.input=1", "model.price.output=1"
    run = play(script, *words, "limits.steps=1", out="a")
    assert run.status.usd > run.ledger.spending["agent"].usd > 0
    assert run.harness.modules["murmur"].origin == "tree tree, node count.luck"
    assert list(run.harness.memories) == ["m"]
    assert run.requests[0].messages[0].image
    again = play(script, *words, "limits.steps=2", out="a")
    assert again.status.model_calls == 3
    assert [tool_of(each) == "route" for each in again.requests] == [False]


def test_an_invalid_choice_starts_nothing_and_the_same_command_asks_again(grown, play):
    with pytest.raises(RunError, match="no valid choice"):
        play(routed_to("nowhere", None), SOCKS, f"bootstrap={grown.path}", out="a")
    run = play(cast(), SOCKS, "seed=1", "harness=minimal", f"bootstrap={grown.path}", out="a")
    assert run.status.completed
    assert run.status.model_calls == 1 + len(run.requests)


def test_a_route_that_the_provider_refuses_says_so(grown, play):
    with pytest.raises(RunError, match=r"router's request was refused.*400"):
        play(lambda request: Fault(400), SOCKS, f"bootstrap={grown.path}")


def test_a_run_can_be_stopped_while_it_waits_for_its_route(grown, ch, tmp_path):
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(api.run, SOCKS, "model=relay", f"bootstrap={grown.path}", f"out={tmp_path}")
        wait_for(lambda: running.done() or list(tmp_path.glob("relay/*.json")))
        ch("stop", tmp_path)
    assert (running.result().state, running.result().steps) == ("stopped", 0)


def test_with_no_model_the_nearest_experience_decides(grown, ch, tmp_path):
    status, output, _ = ch(
        "trinity", "route", grown.path, SECRET, "player=random", "--json", "--to", tmp_path / "b"
    )
    assert (status, json.loads(output)["node"]) == (0, "count.pairs")
    assert list(read_bundle(tmp_path / "b").harness.modules) == ["counter"]


def test_a_tree_is_scored_on_fresh_seeds(grown, serve, tmp_path):
    words = (SECRET, "harness=minimal", f"bootstrap={grown.path}", "seed=0,1", "cluster=inline")
    found = api.evaluate(*served(serve(cast())), *words, f"out={tmp_path / 'e'}")
    assert found.results[0].tasks["secret"].score == 100


def test_what_a_run_learnt_passes_the_inheritance_test_or_stays_out(copied, play, serve, ch):
    def learn(name, task, content):
        noted = together(add("memory", id="toss", content=content), call("act", action="even"))
        script = routed_to("count.luck", lambda request: noted)
        return play(script, task, f"bootstrap={copied}", "refiner.enabled=false", out=name).path

    def explore(request):
        """It wins every toss that it has been told the trick of."""
        return call("act", action=next(tosses) if "the trick" in request.messages[0].text else "even")

    tosses = iter(["even", "odd"])
    server = (f"model.base_url={serve(cast(act=explore)).url('openai')}", "trinity.at_once=1")
    assert "stays as it was" in ch("trinity", "offer", copied, learn("a", SOCKS, "Nothing."), *server)[1]
    good = learn("b", SOCKS, "Know the trick.")
    for _ in range(2):
        assert (
            "1 of 2 without, 2 with\nNode        count.luck has taken it"
            in ch("trinity", "offer", copied, good, *server)[1]
        )
    archive = Archive.read(Folder(copied))
    assert [each.inheritance.taken for each in archive.offers] == [False, True]
    assert [each.id for each in archive.holdings["count.luck"].own] == ["murmur", "toss"]
    status, _, errors = ch("trinity", "offer", copied, learn("c", SECRET, "Know the trick."))
    assert (status, "which is unseen" in errors) == (2, True)


def test_a_student_warms_up_on_training_episodes_and_not_on_unseen_ones(grown):
    student = read_settings([SOCKS, "harness=minimal"])
    lessons, tallies = gather(student, WarmupSettings(runs=(str(grown.path),)), Event())
    assert {each.run.partition("-")[0] for each in tallies} == {"parity", "socks", "coin", "world"}
    assert lessons
    assert "ZANZIBAR" not in str(lessons)
