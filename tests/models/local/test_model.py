"""The real tiny model, and small random ones of other architectures."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer

import jsonschema
import pytest
import torch
import transformers

from ch_ray.errors import RunError, UsageError
from ch_ray.models.catalog import fetch_model, open_model
from ch_ray.models.protocol import Assistant, Request, ToolSpec, User
from tests.models.conversations import OPENING, PRESETS, PRESS, answered, extended, preset

PLAYING = OPENING.model_copy(update={"must_call": True})
SMALL = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "vocab_size": 49_152 + 64,
    "max_position_embeddings": 2_048,
    "initializer_range": 1.0,
}
ARCHITECTURES = {
    "full": lambda: transformers.LlamaConfig(**SMALL),
    "sliding": lambda: transformers.MistralConfig(sliding_window=8, **SMALL),
    "recurrent": lambda: transformers.Lfm2Config(layer_types=["conv", "full_attention"], **SMALL),
}


@pytest.fixture(scope="module")
def tiny():
    model = open_model(preset("tiny", max_output_tokens=16))
    yield model
    asyncio.run(model.close())


@pytest.fixture(scope="module")
def folders(tmp_path_factory, tokenizer):
    root = tmp_path_factory.mktemp("modèles à part")
    for name, config in ARCHITECTURES.items():
        torch.manual_seed(0)
        transformers.AutoModelForCausalLM.from_config(config()).save_pretrained(root / name)
        tokenizer.save_pretrained(root / name)
    return root


def seeded(request, seed):
    return request.model_copy(update={"seed": seed})


async def test_tiny_makes_valid_calls_and_keeps_its_cache_through_other_conversations(tiny, capfd):
    request, read = PLAYING, 0
    for step in range(3):
        reply = await tiny.reply(seeded(request, step))
        [call] = reply.message.calls
        jsonschema.validate(json.loads(call.arguments), PRESS.parameters)
        assert (reply.flaw, reply.usd) == (None, 0)
        assert read <= reply.usage.cached < reply.usage.input
        read = reply.usage.input
        request = answered(request, reply.message, User(text="A wall."))
        await tiny.reply(PLAYING.model_copy(update={"system": f"Refine pass {step}."}))
    assert capfd.readouterr() == ("", "")


async def test_tinys_own_probabilities_choose_the_button(tiny):
    for button in ("DOWN", "A"):
        request = PLAYING
        for _ in range(3):
            said = json.dumps({"buttons": [button]})
            call = {"id": str(len(request.messages)), "name": PRESS.name, "arguments": said}
            request = answered(request, Assistant(calls=(call,)))
        calls = [(await tiny.reply(seeded(request, seed))).message.calls[0] for seed in range(20)]
        assert [call.arguments for call in calls].count(said) > 10


async def test_the_seed_decides_the_reply_and_the_cache_does_not(tiny):
    request = Request(system="Tell a story.", messages=(User(text="Begin."),), seed=1)
    cold, other, warm = [await tiny.reply(seeded(request, seed)) for seed in (1, 2, 1)]
    assert cold.usage.cached < warm.usage.cached == warm.usage.input
    assert cold.message == warm.message != other.message


async def test_a_prompt_beyond_the_window_is_an_overflow(tiny):
    assert (await tiny.reply(extended(PLAYING, User(text="far " * 9_000)))).flaw == "overflow"


@pytest.mark.parametrize("architecture", ARCHITECTURES)
async def test_a_folder_of_any_architecture_replies_the_same_warm_and_cold(folders, architecture):
    settings = preset("local", name=str(folders / architecture), max_output_tokens=16, temperature=0)
    warm, cold = open_model(settings), open_model(settings)
    opening = Request(system="Say anything at all, " * 60, messages=(User(text="One."),))
    request = extended(opening, (await warm.reply(opening)).message, User(text="Two."))
    again, first = await warm.reply(request), await cold.reply(request)
    await asyncio.gather(warm.close(), cold.close())
    assert again.message == first.message
    assert again.flaw == "truncated"
    assert (again.usage.cached > 300) == (architecture != "recurrent")


async def test_a_cancelled_reply_stops_at_the_next_token(folders):
    model = open_model(preset("local", name=str(folders / "full"), temperature=0))
    passes, started, cancelled = [], threading.Event(), threading.Event()

    def hold(*_):
        passes.append(1)
        started.set()
        cancelled.wait(60)

    model._sampler._network.module.register_forward_hook(hold)
    task = asyncio.create_task(model.reply(Request(system="", messages=(User(text="Go on."),))))
    assert await asyncio.to_thread(started.wait, 60)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    cancelled.set()
    # This reply is all forced, so it adds no pass of its own.
    look = ToolSpec(name="look", description="", parameters={"properties": {}})
    reply = await model.reply(PLAYING.model_copy(update={"tools": (look,)}))
    await model.close()
    assert (reply.message.calls[0].name, len(passes)) == ("look", 1)


def test_damaged_weights_are_a_one_line_error(folders, tmp_path):
    for path in (folders / "full").iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes()[: 99 if path.suffix == ".safetensors" else None])
    with pytest.raises(RunError, match=r"^[^\n]*could not be loaded[^\n]*$"):
        open_model(preset("local", name=str(tmp_path)))


def test_a_missing_device_is_a_mistake():
    with pytest.raises(UsageError, match="no such device"):
        open_model(preset("tiny", device="cuda:99"))


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_response(404)
        self.send_header("X-Error-Code", "RepoNotFound")
        self.end_headers()

    do_HEAD = do_GET


@pytest.fixture
def empty_hub():
    with TCPServer(("127.0.0.1", 0), Hub) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def fetch_in_a_new_process(name, hub, **variables):
    """The Hub's client reads its settings once, on import."""
    script = (
        "import sys\n"
        "from ch_ray.errors import RunError\n"
        "from ch_ray.models.catalog import ModelSettings, fetch_model\n"
        "try: fetch_model(ModelSettings(name=sys.argv[1]))\n"
        "except RunError as error: print(error.exit_status, error)"
    )
    address = f"http://127.0.0.1:{hub.server_address[1]}"
    hub_settings = {"HF_ENDPOINT": address, "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
    environment = os.environ | hub_settings | {"no_proxy": "*"} | variables
    command = [sys.executable, "-c", script, name]
    return subprocess.check_output(command, text=True, env=environment, cwd=PRESETS.parents[1])


def test_a_cached_model_needs_no_hub(empty_hub):
    fetch_model(preset("tiny"))
    assert (fetch_in_a_new_process(preset("tiny").name, empty_hub), empty_hub.paths) == ("", [])


@pytest.mark.parametrize(
    ("offline", "start"), [("0", "2 no/model is not a folder"), ("1", "1 no/model could not")]
)
def test_a_model_that_cannot_be_had_is_a_one_line_error(empty_hub, offline, start):
    [line] = fetch_in_a_new_process("no/model", empty_hub, HF_HUB_OFFLINE=offline).splitlines()
    assert line.startswith(start)
