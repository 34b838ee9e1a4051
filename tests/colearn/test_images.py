"""Frames, through the real SmolVLM-256M and a small random Gemma-4."""

import io
from contextlib import closing
from threading import Event

import pytest
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file

from ch_ray.colearn.learning.reading import Reader
from ch_ray.colearn.learning.school import School
from ch_ray.colearn.lessons import Course, Lesson
from ch_ray.colearn.training import GuardSettings, LoraSettings, TrainSettings
from ch_ray.envs.catalog import open_environment
from ch_ray.envs.settings import EnvSettings
from ch_ray.models.adapters import WEIGHTS
from ch_ray.models.local import eyes
from ch_ray.models.local.sampler import Sampler
from ch_ray.models.protocol import Assistant, Request, User
from tests.colearn.schooling import ask, into, lesson, model_of, press
from tests.models.conversations import answered
from tests.models.local.small import SHAPE, small_tokenizer

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
MARKS = {"image_token": "<|image|>", "boi_token": "<|boi|>", "eoi_token": "<|eoi|>"}
MARKS |= {"boa_token": "<|boa|>", "eoa_token": "<|eoa|>"}


def picture(colour):
    Image.new("RGB", (32, 32), colour).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def test_smolvlm_learns_from_a_frame_of_lantern(tmp_path):
    with closing(open_environment(EnvSettings()).environment) as game:
        frame = game.observe().frame
    request = Request(system="", messages=(User(text="Which way?", image=frame),))
    taught = (Lesson(request=request, reply=Assistant(text="Down the stairs.")),)
    school = School(model_of(SMOLVLM, vision=True), LoraSettings(rank=4, layers=2))
    network, looks = school.pupil.network, []
    network.module.model.vision_model.register_forward_hook(lambda *_: looks.append(1))
    settings = TrainSettings(epochs=4, rate=1e-2, guard=GuardSettings(probes=0))
    update = school.update(Course(lessons=taught, into=into(tmp_path / "a"), settings=settings), Event())
    assert update.losses[-1] < update.losses[0] / 2
    assert len(looks) == 1
    assert all(".text_model." in name for name in load_file(tmp_path / "a" / WEIGHTS))
    prompt, glance = network.renderer.render(request), network.lexicon.glance
    assert (prompt.tokens.count(glance.placeholder), update.tokens) == (64, 4 * (len(prompt) + 4))
    assert prompt.folded(glance.placeholder).count(glance.placeholder) == 1


@pytest.fixture(scope="module")
def gemma(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("models") / "gemma", small_tokenizer(**MARKS)
    text = SHAPE | {
        "head_dim": 16,
        "global_head_dim": 16,
        "layer_types": ["sliding_attention", "sliding_attention", "full_attention"],
        "sliding_window": 32,
        "use_bidirectional_attention": "vision",
        "hidden_size_per_layer_input": 8,
        "vocab_size_per_layer_input": SHAPE["vocab_size"],
    }
    tower = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "head_dim": 8}
    tower |= {"num_attention_heads": 2, "num_key_value_heads": 2, "patch_size": 2}
    config = transformers.Gemma4Config(
        text_config=text, vision_config=tower, audio_config=None, image_token_id=tokenizer.image_token_id
    )
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    # Gemma's own processor cannot be loaded whole without torchvision, which its video part needs.
    processor = object.__new__(transformers.Gemma4Processor)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(processor), "check_argument_for_proper_class", lambda *_: None)
        images = transformers.Gemma4ImageProcessorPil(patch_size=2, max_soft_tokens=70)
        processor.__init__(None, images, tokenizer, None)
        patch.setattr(eyes.transformers.AutoProcessor, "from_pretrained", lambda *_, **__: processor)
        yield model_of(str(folder), vision=True, temperature=0)


def test_gemma_4_is_trained_on_the_logits_that_it_is_sampled_from(gemma, tmp_path):
    school, sampler = School(gemma, LoraSettings(rank=4, layers=2)), Sampler(gemma)
    red, blue = (lesson("Go", button, picture(colour)) for button, colour in (("UP", "red"), ("A", "blue")))
    course = Course(lessons=(red, blue), into=into(tmp_path / "a"), settings=TrainSettings(rate=1e-2))
    update = school.update(course, Event())
    assert update.distinct == 2
    assert update.losses[-1] < update.losses[0]
    seen, firsts = [], []
    sampler._network.module.register_forward_hook(lambda _, __, output: seen.append(output.logits[0, -1]))
    later = answered(red.request, press("UP"), User(text="On", image=picture("green")))
    for request in (red.request, ask("Go", picture("blue")), later):
        free = request.model_copy(update={"must_call": False, "adapter": update.adapter})
        seen.clear()
        reply = sampler.sample(free, Event())
        [exercise] = (
            school._workbook(course.settings).add([Lesson(request=free, reply=press("A"))], "hard").exercises
        )
        [[read]] = Reader(school.pupil, 1024, Event()).read(exercise.lines)
        firsts.append(float(seen[0].log_softmax(-1)[exercise.likeliest[0]]))
        assert firsts[-1] == pytest.approx(read.logprobs[0].item(), abs=1e-3)
    assert reply.usage.cached > 64
    assert firsts[0] != pytest.approx(firsts[1], abs=1e-3)
