"""The Learner, on small random models."""

import asyncio
import json
import shutil
from concurrent.futures import CancelledError
from pathlib import Path
from threading import Event

import peft
import pytest
import torch
import transformers
from safetensors.torch import load_file

from ch_ray.colearn.learner import Learner
from ch_ray.colearn.learning import school as schooling
from ch_ray.colearn.learning.school import School
from ch_ray.colearn.learning.verdict import Marks, why_worse
from ch_ray.colearn.lessons import Alternative, Course, Lesson
from ch_ray.colearn.training import GuardSettings, LoraSettings, TrainSettings
from ch_ray.errors import UsageError
from ch_ray.models.adapters import WEIGHTS, prompt_of, read_record
from ch_ray.models.local import network
from ch_ray.models.local.sampler import Sampler
from ch_ray.models.protocol import Adapter, Assistant, Call, ToolSpec, User
from tests.colearn.schooling import LORA, ask, into, lesson, model_of, press, pressed
from tests.models.conversations import BUTTONS, answered
from tests.models.local.small import SHAPE, small_model

COMPASS = (lesson("Go north", "UP"), lesson("Go south", "DOWN"))
QUICK = TrainSettings(epochs=4, rate=1e-2, batch=1)
ARCHITECTURES = {
    "full": lambda: transformers.LlamaConfig(**SHAPE),
    "sliding": lambda: transformers.MistralConfig(sliding_window=8, **SHAPE),
    "recurrent": lambda: transformers.Lfm2Config(layer_types=["conv", "full_attention", "conv"], **SHAPE),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return model_of(small_model(tmp_path_factory.mktemp("models") / "small"))


@pytest.fixture(scope="module")
def school(model):
    return School(model, LORA)


@pytest.fixture(scope="module")
def trained(school, tmp_path_factory):
    settings = TrainSettings(epochs=70, rate=2e-2, batch=2)
    folder = tmp_path_factory.mktemp("adapters") / "one"
    return train(school, COMPASS * 3, folder, held_out=COMPASS, settings=settings)


def train(school, lessons, folder, settings=QUICK, stop=None, **more):
    return school.update(
        Course(lessons=lessons, into=into(folder), settings=settings, **more), stop or Event()
    )


def weights(update):
    return Path(update.adapter.folder, WEIGHTS).read_bytes()


def test_the_sampler_then_says_what_was_taught(model, trained):
    assert (trained.lessons, trained.distinct, trained.steps, trained.worse) == (6, 2, 70, None)
    assert trained.after.loss < trained.before.loss / 5
    assert (trained.before.well_formed, trained.after.well_formed) == (0, 1)
    sampler = Sampler(model.model_copy(update={"temperature": 0}))
    assert [pressed(sampler, each.request, trained.adapter) for each in COMPASS] == ["UP", "DOWN"]


def test_training_reads_the_tokens_that_sampling_read(model, school, trained, tmp_path):
    def reads(network):
        rows = []
        hook = network.module.register_forward_pre_hook(
            lambda _, __, given: rows.extend(given["input_ids"][0].tolist()), with_kwargs=True
        )
        return rows, hook

    sampler = Sampler(model.model_copy(update={"temperature": 0}))
    request = answered(ask("A sign says <|end|>, café"), press("A"), User(text="Go north"))
    sampled, _ = reads(sampler._network)
    reply = sampler.sample(request.model_copy(update={"adapter": trained.adapter}), Event())
    learned, hook = reads(school.pupil.network)
    train(school, [Lesson(request=request, reply=reply.message)], tmp_path / "a", TrainSettings(epochs=1))
    hook.remove()
    # The sampler need not read the forced end of the call.
    assert learned[: len(sampled)] == sampled
    assert reply.usage.input < len(sampled) <= len(learned) == reply.usage.input + reply.usage.output


@pytest.mark.parametrize("layers", [None, 1])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_loss_and_gradient_are_those_of_plain_peft_on_each_reply_alone(architecture, layers, tmp_path):
    name = small_model(tmp_path / "base", ARCHITECTURES[architecture]())
    school = School(model_of(name), LoraSettings(rank=4, alpha=6, layers=layers))
    if layers:
        school.pupil.checkpoint_gradients()
    later = answered(COMPASS[0].request, COMPASS[0].reply, User(text="Go on"))
    lessons = (*COMPASS, COMPASS[0], lesson("Go north", "A"), Lesson(request=later, reply=press("A")))
    start = train(school, COMPASS, tmp_path / "start").adapter
    Path(start.folder, "optimizer.safetensors").unlink()
    one_step = TrainSettings(epochs=1, batch=9, clip=1e9)
    update = train(school, lessons, tmp_path / "next", one_step, start=start)

    base = transformers.AutoModelForCausalLM.from_pretrained(name)
    plain = peft.PeftModel.from_pretrained(base, start.folder, is_trainable=True)
    renderer, total, count, read = school.pupil.network.renderer, 0, 0, 0
    for each in lessons:
        prompt, reply = renderer.prompt(each.request), [*renderer.reply(each.reply), renderer.end_token]
        labels = torch.tensor([[-100] * len(prompt) + reply])
        total += plain(input_ids=torch.tensor([prompt + reply]), labels=labels).loss * len(reply)
        count, read = count + len(reply), read + len(prompt) + len(reply)
    (total / count).backward()
    assert update.losses == (pytest.approx(total.item() / count, rel=1e-4),)
    moments = load_file(Path(update.adapter.folder, "optimizer.safetensors"))
    learning = {
        key.replace(".default", ""): each for key, each in plain.named_parameters() if each.requires_grad
    }
    assert {key.partition("/")[0] for key in moments} == learning.keys()
    assert {key.split(".")[4] for key in learning} == ({"2"} if layers else {"0", "1", "2"})
    for key, weight in learning.items():
        assert torch.allclose(moments[f"{key}/exp_avg"] * 10, weight.grad, atol=1e-5)
    assert update.tokens < read / (2.5 if architecture == "full" else 1.4)


@pytest.mark.parametrize(("loss", "button"), [("hard", "UP"), ("weighted", "DOWN"), ("distill", "A")])
def test_each_loss_follows_its_own_labels(model, school, trained, tmp_path, loss, button):
    teacher = (Alternative(press("A"), 0.9), Alternative(press("UP"), 0.1))
    lessons = [lesson("Go", "UP", reward=0.05, alternatives=teacher)] * 4 + [lesson("Go", "DOWN")]
    settings = TrainSettings(loss=loss, epochs=25, rate=1e-2)
    update = train(school, lessons, tmp_path / "a", settings, start=trained.adapter)
    assert pressed(Sampler(model.model_copy(update={"temperature": 0})), ask("Go"), update.adapter) == button


def test_a_teachers_reply_is_taught_as_the_student_would_spell_it(school):
    fields = {"reasoning": {"type": "string"}, "buttons": BUTTONS}
    tool = ToolSpec(name="press_buttons", description="", parameters={"properties": fields})
    request = ask("Go").model_copy(update={"tools": (tool,)})
    call = Call(id="7", name="press_buttons", arguments='{"buttons":["UP"]}')
    chatty = Lesson(request=request, reply=Assistant(text="So.", calls=(call, call)))
    book = school._workbook(QUICK).add([chatty], "hard")
    said = school.pupil.network.lexicon.vocabulary.decode_str(list(book.exercises[0].likeliest[:-1]))
    assert said == json.dumps({"press_buttons": {"reasoning": "So.", "buttons": ["UP"]}})


def test_what_does_not_fit_is_counted_and_never_cut(school, tmp_path):
    renderer, fitting = school.pupil.network.renderer, COMPASS[0]
    exact = len(renderer.prompt(fitting.request)) + len(renderer.reply(fitting.reply))
    lessons = [fitting, lesson("Go north!", "UP"), lesson("Go", "JUMP")]
    update = train(school, lessons, tmp_path / "a", TrainSettings(epochs=1, max_tokens=exact))
    assert (update.lessons, update.too_long, update.unsayable, update.tokens) == (1, 1, 1, exact)
    with pytest.raises(UsageError, match=f"No lesson .* 2 are longer than {exact - 1} tokens"):
        train(school, lessons, tmp_path / "b", TrainSettings(max_tokens=exact - 1))


@pytest.mark.parametrize("disk", ["kept", "lost"])
def test_a_kill_loses_one_step_and_leads_to_the_same_weights(
    model, school, trained, tmp_path, monkeypatch, disk
):
    whole = train(school, COMPASS, tmp_path / "whole", start=trained.adapter, held_out=COMPASS)
    work = {
        "start": trained.adapter,
        "held_out": COMPASS,
        "backup": f"{tmp_path}-backup" if disk == "lost" else None,
    }
    steps, step = [], schooling.Supervised.step

    def dying(self, number):
        steps.append(number)
        if len(steps) == 6:
            raise SystemExit
        return step(self, number)

    monkeypatch.setattr(schooling, "_SAVE_SECONDS", 0)
    monkeypatch.setattr(schooling, "_SAVING_SHARE", 1e9)
    monkeypatch.setattr(schooling.Supervised, "step", dying)
    with pytest.raises(SystemExit):
        train(school, COMPASS, tmp_path / "broken", **work)
    assert not (tmp_path / "broken").exists()
    if disk == "lost":
        shutil.rmtree(tmp_path / "broken.partial")
    again = train(School(model, LORA), COMPASS, tmp_path / "broken", **work)
    assert steps == [0, 1, 2, 3, 4, 5, 5, 6, 7]
    assert weights(again) == weights(whole)
    assert again.model_dump(exclude={"adapter", "seconds"}) == whole.model_dump(
        exclude={"adapter", "seconds"}
    )
    assert sorted(each.name for each in tmp_path.iterdir()) == ["broken", "whole"]


def test_a_gpus_bf16_and_checkpoints_learn_too(model, tmp_path, monkeypatch):
    monkeypatch.setattr(network, "_precision", lambda *_: torch.bfloat16)
    (school := School(model, LORA)).pupil.checkpoint_gradients()
    runs = []
    school.pupil.placement.adapted[0].mlp.register_forward_pre_hook(
        lambda _, given: runs.append(given[0].dtype)
    )
    update = train(school, COMPASS, tmp_path / "a")
    assert runs == [torch.bfloat16] * 2 * update.steps
    assert update.losses[-1] < 0.8 * update.losses[0]
    assert {each.dtype for each in load_file(tmp_path / "a" / WEIGHTS).values()} == {torch.float32}
    assert pressed(Sampler(model), COMPASS[0].request, update.adapter)


def test_a_cancelled_update_stops_and_leaves_no_adapter(school, tmp_path):
    (stop := Event()).set()
    with pytest.raises(CancelledError):
        train(school, COMPASS, tmp_path / "a", stop=stop)
    assert not (tmp_path / "a").exists()


def test_the_optimiser_goes_on_from_the_last_update(school, trained, tmp_path):
    shutil.copytree(trained.adapter.folder, tmp_path / "bare", ignore=lambda *_: ["optimizer.safetensors"])
    starts = (trained.adapter, Adapter(name="bare", folder=str(tmp_path / "bare")))
    updates = [train(school, COMPASS, tmp_path / f"from-{each.name}", start=each) for each in starts]
    stored = [load_file(Path(each.adapter.folder, "optimizer.safetensors")) for each in updates]
    assert [{int(v) for k, v in each.items() if k.endswith("/step")} for each in stored] == [{78}, {8}]


async def test_finished_work_is_not_done_again_and_names_no_path(model, tmp_path):
    course = Course(lessons=COMPASS, into=into(tmp_path / "a"), settings=QUICK)
    learner, idle = Learner(model, LORA), Learner(model.model_copy(update={"name": "no/model"}), LORA)
    update = await learner.train(course)
    await learner.rest()
    exams = [await learner.examine(COMPASS, each, QUICK) for each in (None, update.adapter)]
    assert exams[1].loss < exams[0].loss
    assert await idle.train(course) == update
    with pytest.raises(UsageError, match="other lessons or with other settings"):
        await idle.train(course.model_copy(update={"seed": 1}))
    await asyncio.gather(learner.close(), idle.close())
    record = read_record(tmp_path / "a")
    assert (record.base, record.prompts) == ("small", (prompt_of(COMPASS[0].request),))
    assert all(words in record.prompts[0] for words in ("Play the game.", "press_buttons"))
    assert not any(str(tmp_path.parent).encode() in file.read_bytes() for file in (tmp_path / "a").iterdir())


def test_a_ruinous_update_is_clearly_worse(school, trained, tmp_path):
    ruin = TrainSettings(epochs=2, rate=1.0)
    update = train(school, [lesson("Go", "A")], tmp_path / "a", ruin, start=trained.adapter, held_out=COMPASS)
    assert update.worse.startswith("the held-out loss rose")
    assert update.after.well_formed == 0


@pytest.mark.parametrize(
    ("old", "new", "formed", "words"),
    [
        ([1, 1, 1, 1], [1.4, 1.5, 1.4, 1.5], 10, "loss rose from 1.000 to 1.450"),
        ([1, 1, 1, 1], [1.2, 1.2, 1.2, 1.2], 10, None),
        ([1, 1, 1, 1], [0.5, 0.5, 0.5, 5.0], 10, None),
        ([0.001] * 4, [0.005] * 4, 10, None),
        ([1, 1, 1, 1], [0.5] * 4, 9, None),
        ([1, 1, 1, 1], [0.5] * 4, 8, "fell from 10 to 8 of 10"),
    ],
)
def test_only_a_clear_change_is_worse(old, new, formed, words):
    before = Marks(lessons=4, losses=old, masses=[1] * 4, formed=[True] * 10)
    after = Marks(lessons=4, losses=new, masses=[1] * 4, formed=[at < formed for at in range(10)])
    verdict = why_worse(before, after, GuardSettings())
    assert words in verdict if words else verdict is None
    assert why_worse(before, after, GuardSettings(enabled=False)) is None


def test_settings_that_do_not_fit_say_which_would(model, trained, tmp_path):
    with pytest.raises(UsageError, match=r"names qproj, but .* Did you mean q_proj"):
        School(model, LoraSettings(targets=["qproj"]))
    with pytest.raises(
        UsageError, match=r"made with lora\.rank=8 lora\.alpha=8 lora\.layers=3 lora\.targets"
    ):
        train(School(model, LoraSettings(rank=2)), COMPASS, tmp_path / "a", start=trained.adapter)
