"""Matrix products through oneDNN, which runs on any x86 CPU, however little it gains there."""

import subprocess
import sys
from collections import Counter
from threading import Event

import pytest
import torch
import transformers

from ch_ray.colearn.learning.school import School
from ch_ray.colearn.lessons import Course
from ch_ray.colearn.training import TrainSettings
from ch_ray.models.local import network, products
from ch_ray.models.local.sampler import Sampler
from ch_ray.models.local.wardrobe import read_weights
from tests.colearn.schooling import LORA, ask, into, lesson, model_of
from tests.models.conversations import PRESETS
from tests.models.local.small import SHAPE, small_model

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="PyTorch has no oneDNN here")

MANY_SHAPES = """
import psutil, torch
from ch_ray.models.local.products import quicken
torch.set_num_threads(1)
quicken(layer := torch.nn.Linear(256, 256).requires_grad_(False))
layer(torch.zeros(1, 256))
before = psutil.Process().memory_info().rss
for rows in range(600, 0, -1):
    layer(torch.zeros(rows, 256))
print((psutil.Process().memory_info().rss - before) >> 20)
"""


def test_training_and_sampling_come_out_as_with_pytorchs_own_products(tmp_path, monkeypatch):
    config = transformers.LlamaConfig(**SHAPE | {"intermediate_size": 1024, "mlp_bias": True})
    model = model_of(base := small_model(tmp_path / "wide", config))
    built = transformers.AutoModelForCausalLM.from_pretrained(base)
    for name, bias in built.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(bias)
    built.save_pretrained(base)
    lessons, calls, outcomes = (lesson("Go north", "UP"), lesson("Go south", "DOWN")), Counter(), []
    product = products._product
    monkeypatch.setattr(products, "_product", lambda *given: calls.update([wide]) or product(*given))
    for wide in (False, True):
        monkeypatch.setattr(network, "wide_vectors", lambda wide=wide: wide)
        adapter = into(tmp_path / str(wide))
        course = Course(lessons=lessons, into=adapter, settings=TrainSettings(rate=1e-2))
        losses = School(model, LORA).update(course, Event()).losses
        reply = Sampler(model).sample(ask("Go north").model_copy(update={"adapter": adapter}), Event())
        outcomes.append((torch.tensor(losses), read_weights(adapter.folder), reply.message))
    plain, quick = outcomes
    torch.testing.assert_close(quick[:2], plain[:2], atol=1e-3, rtol=0)
    assert (quick[2], list(calls)) == (plain[2], [True])


def test_prompts_of_every_length_take_little_memory():
    """In a process of its own, since oneDNN sizes its cache once."""
    said = subprocess.check_output([sys.executable, "-c", MANY_SHAPES], cwd=PRESETS.parents[1])
    assert int(said) < 100
