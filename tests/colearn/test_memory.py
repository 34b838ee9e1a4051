"""The estimate of memory, against the tensors that training really holds."""

from threading import Event

import pytest
import torch

from ch_ray.colearn.learning.school import School
from ch_ray.colearn.learning.sizing import measure
from ch_ray.colearn.lessons import Course
from ch_ray.colearn.memory import estimate_memory
from ch_ray.colearn.training import LoraSettings, TrainSettings
from ch_ray.errors import UsageError
from tests.colearn.schooling import into, lesson, model_of
from tests.models.local.small import small_model

TRAIN = TrainSettings(epochs=1, max_tokens=600, pass_tokens=100)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return model_of(small_model(tmp_path_factory.mktemp("models") / "small"), device="cpu")


@pytest.mark.parametrize("lora", [LoraSettings(rank=4), LoraSettings(rank=8, layers=1)])
def test_the_estimate_covers_what_training_keeps(model, lora, tmp_path):
    memory, school, kept = estimate_memory(model, lora, TRAIN), School(model, lora), {}
    parameters = list(school.pupil.network.module.parameters())

    def keep(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    course = Course(lessons=(lesson(" north" * 520, "UP"),), into=into(tmp_path / "a"), settings=TRAIN)
    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        assert 550 < school.update(course, Event()).tokens <= memory.tokens
    activations = sum(kept.values()) - sum(kept.get(each.data_ptr(), 0) for each in parameters)
    assert activations < memory.activations < 3.5 * activations
    assert memory.weights == pytest.approx(sum(each.nbytes for each in parameters if not each.requires_grad))
    assert (
        memory.lora == memory.optimiser == 2 * sum(each.nbytes for each in parameters if each.requires_grad)
    )


@pytest.mark.parametrize("lora", [LoraSettings(), LoraSettings(layers=2, targets=["k_proj", "up_proj"])])
def test_a_presets_figures_give_what_the_config_does(model, lora):
    elsewhere, (shape, _) = model.model_copy(update={"name": "not/downloaded"}), measure(model, lora)
    assert estimate_memory(elsewhere, lora, TRAIN, shape) == estimate_memory(model, lora, TRAIN)


def test_a_served_student_is_sized_for_a_gpu_and_taking_turns_needs_less(model):
    served = model.model_copy(update={"provider": "openai", "device": "auto"})
    cpu, gpu = (estimate_memory(each, LoraSettings(), TRAIN) for each in (model, served))
    assert (gpu.device, gpu.weights) == ("GPU", cpu.weights / 2)
    assert [gpu.lines(take_turns=turns)[-1].split()[1] for turns in (False, True)] == ["2.0", "1.0"]


def test_a_target_that_the_model_lacks_shows_in_the_dry_run(model):
    with pytest.raises(UsageError, match="Did you mean q_proj"):
        estimate_memory(model, LoraSettings(targets=["qproj"]), TRAIN)
