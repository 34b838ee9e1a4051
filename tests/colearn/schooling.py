"""Lessons that a small random model can learn."""

import json
from threading import Event

from ch_ray.colearn.lessons import Lesson
from ch_ray.colearn.training import LoraSettings
from ch_ray.models.protocol import Adapter, User
from tests.models.conversations import OPENING, calling, preset

LORA = LoraSettings(rank=8)


def model_of(name, **settings):
    return preset("local", name=name, max_output_tokens=40, threads=1, **settings)


def into(folder):
    return Adapter(name=folder.name, folder=str(folder))


def ask(text, image=None):
    return OPENING.model_copy(update={"messages": (User(text=text, image=image),), "must_call": True})


def press(button):
    return calling(json.dumps({"buttons": [button]}))


def lesson(text, button, image=None, **more):
    return Lesson(request=ask(text, image), reply=press(button), **more)


def pressed(sampler, request, adapter):
    [call] = sampler.sample(request.model_copy(update={"adapter": adapter}), Event()).message.calls
    return " ".join(json.loads(call.arguments)["buttons"])
