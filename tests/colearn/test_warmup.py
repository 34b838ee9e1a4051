"""Recorded play as lessons for a student of another format, and the stages that learn from them."""

import asyncio
import json
from threading import Event

import pytest

import ch_ray
from ch_ray.api import sweep
from ch_ray.bench.server import ScriptedServer
from ch_ray.cli.main import main
from ch_ray.colearn.learner import Learner
from ch_ray.colearn.warmup.gathering import gather
from ch_ray.colearn.warmup.settings import FilterSettings, WarmupSettings
from ch_ray.colearn.warmup.stages import SUMMARY, Summary, hold_out, warm_up
from ch_ray.errors import UsageError
from ch_ray.models.adapters import WEIGHTS, prompt_of, read_record
from ch_ray.models.protocol import Assistant
from ch_ray.settings import read_settings
from tests.colearn.schooling import LORA
from tests.envs.games.wick import wick
from tests.models.local.small import small_model
from tests.playing import DONE, Run, add, call, press, scripted, served

LENIENT = FilterSettings(milestones=0, silent=1, repeats=0, undone=0, reasoning=0)
TERSE = ["harness=minimal", "model.terse=true", "model.vision=false", "model.context_tokens=600"]
WHY = "The way out of this room must be somewhere below, so I shall walk towards the bottom wall."
SEER = """# ---
# module_class: perception
# description: Says where.
# replaces_observation: true
# takes: {place: object}
# gives: {text: string}
# examples: [{args: {place: {location: Home, x: 1, y: 2}}, result: {text: 'at 1,2'}}]
# ---
result = {"text": f"at {args['place']['x']},{args['place']['y']}"}
"""


def record(out, script, steps, *words):
    """Returns what the player was sent."""
    with ScriptedServer(script) as server:
        limits = [f"limits.steps={steps}", "refiner.enabled=false", "cluster=inline"]
        ch_ray.run(*served(server), *limits, f"out={out}", *words)
        return list(server.requests)


def lessons_of(run, *student, filters=LENIENT):
    settings = read_settings(["model=openai", *student])
    lessons, [tally] = gather(settings, WarmupSettings(runs=str(run), filters=filters), Event())
    return lessons, tally


def texts(request):
    return request.system, [tool.name for tool in request.tools], [each.text for each in request.messages]


def actions(lessons):
    return [json.loads(lesson.reply.calls[0].arguments) for lesson in lessons]


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    """A large model's run: several presses a step, a skill, a note, and slips."""
    script = scripted(
        call("press_buttons", buttons=["DOWN", "LEFT"], reasoning=WHY),
        call("process_memory", action="add", entries=[{"content": "A room."}], reasoning=WHY),
        add("skill", id="up", code="tools['press_buttons'](buttons=['UP'])"),
        call("run_skill", skill_id="up"),
        press("JUMP"),
        DONE,
    )
    record(out := tmp_path_factory.mktemp("runs") / "teacher", script, 6)
    return out


@pytest.mark.parametrize("student", [TERSE, [*TERSE, "agent.stateless=true", "view=full"]])
def test_lessons_hold_what_the_student_is_sent_when_it_plays_the_same(teacher, tmp_path, student):
    lessons, tally = lessons_of(teacher, *student)
    assert actions(lessons) == [{"buttons": [button]} for button in ("DOWN", "LEFT", "UP")]
    assert tally.dropped == {"a call that the student cannot make": 2, "a failed call": 1, "no call": 1}
    replies = iter(lesson.reply for lesson in lessons)
    sent = record(tmp_path / "own", lambda _: next(replies), 3, *student)
    assert [texts(lesson.request) for lesson in lessons] == [texts(request) for request in sent]
    assert [each.request.messages[-1] for each in lessons_of(tmp_path / "own", *student)[0]] == [
        lesson.request.messages[-1] for lesson in lessons
    ]


def test_a_large_student_keeps_reasoning_frames_and_its_other_tools(teacher):
    lessons, _ = lessons_of(teacher, "agent.recap=3")
    assert [each.reply.calls[0].name for each in lessons] == [
        *("press_buttons", "process_memory", "process_skill", "run_skill")
    ]
    assert actions(lessons)[0] == {"reasoning": WHY, "buttons": ["DOWN", "LEFT"]}
    assert all(lesson.request.messages[-1].image.startswith(b"\x89PNG") for lesson in lessons)


def test_the_students_modules_perceive_for_it(teacher, tmp_path):
    (tmp_path / "modules").mkdir()
    (tmp_path / "modules" / "seer.py").write_text(SEER)
    (tmp_path / "manifest.yaml").write_text("format: 1")
    (tmp_path / "prompt.md").write_text("Walk.")
    lessons, _ = lessons_of(teacher, *TERSE, "agent.stateless=true", f"bootstrap={tmp_path}")
    _, x, y = Run(teacher).steps[0].place
    assert [lesson.request.messages[0].text for lesson in lessons[:2]] == [f"at {x},{y}", f"at {x},{y + 1}"]


def test_poor_runs_and_steps_are_dropped_with_their_reasons(tmp_path):
    moves = [*["B"] * 3, "DOWN", "UP", "LEFT"]
    replies = [Assistant(text=WHY, calls=press(move).calls) for move in moves]
    record(tmp_path, scripted(*replies, press("A"), DONE), 8, "harness=minimal")

    def tally(**filters):
        return lessons_of(tmp_path, "harness=minimal", filters=FilterSettings(**filters))[1]

    assert "reached 0 of the 3 milestones" in tally().refusal
    assert "1 of its 8 steps have no call" in tally(milestones=0, silent=0.1).refusal
    assert "one thing 3 times in a row" in tally(milestones=0, stuck=2).refusal
    assert str(tally(milestones=0)).splitlines() == [
        f"{tmp_path.name}: 3 lessons from 8 steps",
        "  2 dropped: a repeat (warmup.filters.repeats)",
        "  1 dropped: a move that was undone (warmup.filters.undone)",
        "  1 dropped: too little reasoning (warmup.filters.reasoning)",
        "  1 dropped: no call",
    ]


def test_a_sweep_of_a_task_teaches_its_actions(tmp_path):
    with ScriptedServer(lambda _: call("act", action="A C")) as server:
        words = ["task=hanoi", "harness=minimal,continual", "seed=1", "limits.steps=1", "cluster=inline"]
        sweep(*served(server), *words, f"out={tmp_path}")
    warmup = WarmupSettings(runs=[str(tmp_path)] * 2, filters=LENIENT)
    lessons, tallies = gather(read_settings(TERSE), warmup, Event())
    assert (actions(lessons), len(tallies)) == ([{"action": "A C"}] * 2, 2)


def test_a_run_from_another_machine_takes_the_students_rom(tmp_path):
    game, rom = wick(tmp_path)
    record(tmp_path / "run", scripted(press("DOWN")), 1, game, rom)
    moved = (tmp_path / "wick.gb").rename(tmp_path / "moved.gb")
    with pytest.raises(UsageError, match=r"wick\.gb is gone"):
        lessons_of(tmp_path / "run", *TERSE)
    assert actions(lessons_of(tmp_path / "run", *TERSE, game, f"rom={moved}")[0]) == [{"buttons": ["DOWN"]}]


def test_what_is_no_run_is_a_mistake(tmp_path):
    with pytest.raises(UsageError, match=tmp_path.name):
        lessons_of(tmp_path)


def test_held_out_lessons_come_in_stretches_and_are_not_trained_on():
    taught, held = hold_out(range(800), 0.1)
    assert (len(held), sorted(taught + held)) == (80, list(range(800)))
    assert len({number // 8 for number in held}) == 10


async def test_the_warm_up_is_sft_then_grpo_and_goes_on_where_it_was(teacher, tmp_path):
    base, out, news = small_model(tmp_path / "small"), tmp_path / "warmup", []
    student = read_settings(["model=tiny", f"model.name={base}", *TERSE, "agent.stateless=true"])
    warmup = WarmupSettings(
        runs=str(teacher), held_out=0, filters=LENIENT, sft={"rate": 0.01}, grpo={"steps": 1, "states": 1}
    )
    learner, reinforce = Learner(student.model, LORA), Learner.reinforce
    with pytest.raises(UsageError, match=r"nothing to learn from\. teacher: left out, since it reached 0"):
        await warm_up(student, WarmupSettings(runs=str(teacher)), str(out), learner, news.append)
    learner.reinforce = None
    with pytest.raises(TypeError):
        await warm_up(student, warmup, str(out), learner, news.append)
    written = (out / "sft" / WEIGHTS).stat().st_mtime_ns
    learner.reinforce = reinforce.__get__(learner)
    adapter = await warm_up(student, warmup, str(out), learner, news.append)
    await learner.close()
    assert (out / "sft" / WEIGHTS).stat().st_mtime_ns == written
    assert (out / "adapter" / WEIGHTS).read_bytes() == (out / "grpo" / WEIGHTS).read_bytes()
    summary = Summary.model_validate_json((out / "adapter" / SUMMARY).read_bytes())
    assert (summary.sft.lessons, summary.sft.steps, summary.grpo.steps) == (3, 1, 1)
    [lesson, *_], _ = await asyncio.to_thread(lessons_of, teacher, *TERSE, "agent.stateless=true")
    assert read_record(adapter.folder).prompts == (prompt_of(lesson.request),)


def test_the_command_says_what_it_took_and_is_done_the_second_time(teacher, tmp_path, capsys):
    lenient = [f"warmup.filters.{name}={value}" for name, value in LENIENT]
    student = ["model=tiny", f"model.name={small_model(tmp_path / 'small')}", *TERSE, "agent.stateless=true"]
    words = ["warmup", str(teacher), *student, *lenient, "warmup.grpo.steps=0", "cluster=inline"]
    words.append(f"out={tmp_path / 'out'}")
    assert main([*words, "--dry-run"]) == 0
    preview = capsys.readouterr().out
    assert all(each in preview for each in ("teacher: 3 lessons from 6 steps", "1 dropped: a failed call"))
    assert "of CPU memory" in preview
    assert not (tmp_path / "out").exists()
    endings = []
    for _ in range(2):
        assert main(words) == 0
        endings.append(capsys.readouterr().out.partition("teacher: 3 lessons")[2])
    assert endings[0] == endings[1]
    assert "SFT         1 steps on 3 lessons" in endings[0]
    assert endings[0].split()[-1] == str(tmp_path / "out" / "warmup" / "adapter")
    assert main([*words, "view=full"]) == 2
    assert "another experiment: view was local and is now full" in capsys.readouterr().err
