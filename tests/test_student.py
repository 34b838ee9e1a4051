"""The shipped adapter, and when it plays."""

import json
from contextlib import closing

import pytest
import yaml

from ch_ray import api, doctor
from ch_ray.bench.student.rule import follow
from ch_ray.envs.games.lantern import open_lantern
from ch_ray.harness.shipped import shipped
from ch_ray.models.adapters import SHIPPED, locate_adapter, prompt_of, read_record
from ch_ray.overrides import overrides_of
from ch_ray.settings import read_settings
from ch_ray.student import notices, or_the_student
from tests.agent.modules.rehearsal import Rehearsal
from tests.playing import Run

RETRAIN = "The shipped adapter was trained on other words. Make it again, as docs/colearning.md says."
SENT = [
    "new door south, new granny west",
    "new door west, new granny west",
    "new watchman south, unseen ground east",
    "page of text",
    "new door east, unseen ground north",
    "new door east, unseen ground north",
    "new door north, unseen ground north",
    "unseen ground east, new sign east",
]
"""The record holds the system prompt. These are every third summary, as the bundle wrote them then."""


def settings_of(*words):
    return read_settings(or_the_student(words))


def test_the_student_is_sent_what_its_adapter_was_trained_on():
    settings, record = settings_of("world=11"), read_record(locate_adapter(SHIPPED))
    game, _ = open_lantern(settings)
    harness, sent = shipped(settings.harness.start, "lantern").harness, []
    with closing(game), Rehearsal(harness, settings.rules(game.spec), settings.model) as rehearsal:
        for _ in range(24):
            request = rehearsal.request(game.observe(frame=False))
            assert (prompt_of(request),) == record.prompts, RETRAIN
            sent += [message.text for message in request.messages]
            game.act(follow(sent[-1]))
    assert record.base == settings.model.name
    assert sent[::3] == SENT, RETRAIN


def test_the_doctor_checks_the_student_that_would_play(ch, monkeypatch):
    examined = []
    monkeypatch.setattr(doctor, "examine", lambda settings: examined.append(settings) or ())
    ch("doctor")
    assert examined == [settings_of()]


def test_with_nothing_named_the_student_plays_and_the_screen_says_so(ch, tmp_path):
    status, said, _ = ch("run", "cluster=inline", "limits.steps=20", f"out={tmp_path}")
    run = Run(tmp_path)
    assert status == 0
    assert run.status.milestones
    assert run.status.model_calls == 20
    assert run.harness.memories
    assert all(said.count(words) == 1 for words in ("shipped adapter", "starter bundle", "ch view example"))
    assert "continue after step 20" in ch("run", f"out={tmp_path}", "--dry-run")[1]


@pytest.mark.parametrize(
    "words",
    [
        "model=tiny",
        "model=gemini-flash",
        "model.name=other/model",
        "model.adapter=mine",
        "harness=continual",
        "harness=verified",
        "harness.start=blank",
        "bootstrap=runs/a",
        "game=red",
        "task=hanoi",
        "player=oracle",
    ],
)
def test_naming_another_player_or_game_loads_neither(words):
    settings = settings_of(words)
    assert settings == read_settings([words])
    assert not any("is loaded" in line for line in notices(settings))


def test_each_can_be_asked_for_by_name():
    assert settings_of("seed=1") == settings_of("seed=1", "model=tiny-trained", "harness=starter")
    assert settings_of("model=tiny-trained").harness.start == "blank"
    assert settings_of("harness=starter").model.adapter is None
    assert settings_of("model.adapter=./shipped").model.adapter != SHIPPED


def test_a_fork_or_a_config_file_has_the_same_settings(ch, tmp_path):
    settings = settings_of()
    assert settings_of(*(f"{key}={value}" for key, value in overrides_of(settings).items())) == settings
    _, printed, _ = ch("run", "--dry-run")
    assert yaml.safe_load(printed) == json.loads(settings.model_dump_json())
    assert "# The shipped adapter is loaded" in printed
    (tmp_path / "again.yaml").write_text(printed)
    assert ch("run", "--config", tmp_path / "again.yaml", "--dry-run")[1] == printed


def test_a_sweep_has_the_same_default(ch):
    assert "The shipped adapter is loaded" in ch("sweep", "seed=0,1", "--dry-run")[1]
    assert "is loaded" not in ch("sweep", "experiment=quick", "--dry-run")[1]


@pytest.mark.parametrize(("command", "seeds"), [("run", "seed=0"), ("sweep", "seed=0,1")])
def test_what_the_same_command_once_began_is_continued_as_it_was(ch, tmp_path, command, seeds):
    words = [seeds, "cluster=inline", "limits.steps=0", f"out={tmp_path}"]
    getattr(api, command)("model=tiny", *words)
    status, said, _ = ch(command, *words, "--dry-run")
    assert status == 0
    assert "is loaded" not in said
