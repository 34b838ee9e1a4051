"""Presets, the dry run, and mistakes that are told before anything is written."""

import pytest

from ch_ray import launch
from ch_ray.colearn.shadow import pressing
from ch_ray.colearn.staff import label_in
from ch_ray.errors import RunError
from ch_ray.models.protocol import Assistant, Reply, Request, ToolSpec
from ch_ray.overrides import shipped_files
from ch_ray.training.words import read_training
from tests.envs.games.wick import WALLS_FOR_FLOOR, wick
from tests.models.local.small import small_model


@pytest.mark.parametrize("preset", shipped_files("preset"))
def test_every_preset_bounds_its_student_to_the_training_length(preset):
    training = read_training([f"preset={preset}"])
    model = training.student.model
    assert model.context_tokens + model.max_output_tokens < model.window_tokens
    assert model.window_tokens == training.settings.train.max_tokens


def test_the_papers_preset_has_its_settings_and_a_typed_word_wins():
    settings, grid = read_training(["judge.form=rubric", "preset=paper", "seed=0,1"])
    assert (settings.lora.rank, settings.train.rate, settings.colearn.steps) == (256, 5e-6, 256)
    assert (settings.teacher.model.provider, settings.judge.form, len(grid.runs)) == ("gemini", "rubric", 2)
    assert grid.runs[0].settings.model.server.rank == 256
    other = read_training(["preset=paper", "model=tiny", "teacher.model=oracle"])
    assert (other.student.model.serve, other.settings.shape, other.settings.teacher.model) == (
        False,
        None,
        None,
    )


def test_a_dry_run_counts_calls_and_memory_with_no_key(ch, tmp_path):
    staff = "judge.model=gemini-flash", "teacher.model=gemini-pro"
    status, output, _ = ch("colearn", "preset=one-gpu", *staff, "seed=0,1", f"out={tmp_path}/a", "--dry-run")
    assert status == 0
    assert "up to 2,560 calls" in output
    assert "up to 10,240 calls" in output
    assert "teacher.usd=5 may cut short" in output
    assert "since they take turns" in output
    assert "GEMINI_API_KEY" in output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("preset", shipped_files("preset"))
def test_every_preset_has_a_dry_run_with_no_key_rom_or_gpu(ch, preset):
    status, output, errors = ch("colearn", f"preset={preset}", "--dry-run")
    assert (status, "Learner     about" in output) == (0, True), errors
    assert ("needs rom=FILE" in output) == (preset == "paper")


@pytest.mark.parametrize(
    ("word", "told"),
    [("lora.targets=[qproj]", "Did you mean q_proj"), ("colearn.device=cuda:99", "no such device")],
)
def test_what_the_learner_would_refuse_is_told_before_a_step_is_played(ch, tmp_path, word, told):
    student = "model=tiny", "harness=minimal", f"model.name={small_model(tmp_path / 'small')}"
    status, _, errors = ch("colearn", *student, word, "cluster=inline", f"out={tmp_path}/a")
    assert (status, told in errors) == (2, True), errors
    assert not list(tmp_path.glob("a/runs/*/journal"))


def test_a_missing_vllm_is_told_before_the_warm_up_and_not_after(ch, tmp_path, monkeypatch):
    monkeypatch.setenv("CH_VLLM", str(tmp_path / "vllm"))
    words = "colearn", "preset=one-gpu", f"out={tmp_path}/a"
    status, _, errors = ch(*words)
    assert (status, "needs vLLM" in errors, "needs vLLM" in ch(*words, "--dry-run")[1]) == (2, True, True)
    assert not list(tmp_path.iterdir())


def test_a_rom_is_tried_before_a_teacher_is_paid_to_read_its_map(room, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    staff = [word for who in ("judge", "teacher") for word in room.hire(who, None)[1]]
    with pytest.raises(RunError, match="failed its check"):
        room.colearn(*wick(tmp_path, WALLS_FOR_FLOOR), *staff)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("preset=papr", "Did you mean paper?"),
        ("colearn.step=3", "Did you mean colearn.steps?"),
        ("judge.model=gemni-flash", "judge.model=gemni-flash is unknown. Did you mean gemini-flash?"),
        ("judge.stride=9", "some steps would never be scored"),
        ("judge.model=gemini-flash", "The judge: "),
        ("limits.steps=10", "a run plays colearn.steps"),
        ("model=gemini-flash", "has no weights to train"),
        ("harness=minimal,continual", "harness takes one value here"),
        ("task=hanoi", "hanoi has no oracle. Give judge.model"),
        ("colearn.iterations=0", "nothing to warm up on"),
        ("train.max_tokens=64", "leaves no room for a prompt"),
        ("colearn.offline=true teacher.model=student", "has the oracle play and label"),
        ("teacher.student=true teacher.model=gemini-pro", "and teacher.model is set too"),
        ("preset=one-gpu model=tiny", "Give oracle_buttons=1"),
        ("warmup.runs=[nowhere]", "nowhere"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(ch, tmp_path, words, told):
    status, _, errors = ch("colearn", *words.split(), "cluster=inline", f"out={tmp_path}/a")
    assert (status, told in errors) == (2, True), errors
    assert not list(tmp_path.iterdir())


def test_a_teachers_probabilities_are_shared_among_the_replies_that_the_student_could_give():
    request = Request(system="", tools=(ToolSpec(name="press_buttons", description="", parameters={}),))
    up, left = pressing(["UP"]), pressing(["LEFT"])
    reply = Reply(message=up, alternatives=((up, 0.6), (Assistant(text="Hm."), 0.2), (left, 0.2)))
    assert label_in(reply, request) == (up, ((up, pytest.approx(0.75)), (left, pytest.approx(0.25))))


def test_a_download_that_fails_is_the_reason_in_the_status(room, monkeypatch, ch):
    def fail(model, abandon):
        raise RunError("the Hub is away")

    monkeypatch.setattr(launch, "fetch_model", fail)
    with pytest.raises(RunError, match="Hub is away"):
        room.colearn()
    assert "failed: the Hub is away" in ch("status", room.home / "out")[1]
