"""The check against a real vLLM, outside CI: `CH_VLLM=/path/to/vllm pytest tests/models/vllm/test_real.py`.

With CH_VLLM_RECORD=1 it writes recorded.json anew, to which CI holds the stand-in.
"""

import asyncio
import io
import json
import os
from contextlib import asynccontextmanager

import psutil
import pytest
from PIL import Image

from ch_ray.errors import RunError
from ch_ray.models.catalog import open_model
from ch_ray.models.protocol import Adapter, Assistant, OutageError, Request, ToolSpec, User
from ch_ray.models.settings import ModelSettings
from tests.models.conversations import OPENING, answered, calling, preset
from tests.models.vllm import exchanges
from tests.models.vllm.exchanges import NAME, RECORDED, WINDOW

pytestmark = [
    pytest.mark.skipif(not os.environ.get("CH_VLLM"), reason="needs vLLM"),
    pytest.mark.timeout(1800),
]

SEEING = "HuggingFaceTB/SmolVLM-256M-Instruct"
HEAT = 2
"""So that both choices are drawn."""
GREEDY = {"temperature": 0, "max_output_tokens": 16, "window_tokens": WINDOW}
STORY = Request(system="Be brief.", messages=(User(text="A sign says <|im_end|>. Describe a lantern."),))
EITHER = {"properties": {"button": {"enum": ["A", "B"]}}, "required": ["button"]}
CHOICE = OPENING.model_copy(
    update={"tools": (ToolSpec(name="press", description="", parameters=EITHER),), "must_call": True}
)


def network(name):
    import transformers

    kind = transformers.AutoModelForImageTextToText if name == SEEING else transformers.AutoModelForCausalLM
    return kind.from_pretrained(name, dtype="float32")


def lora(folder, name, seed, rank=8, alpha=2):
    """peft's own files, with random weights."""
    import peft
    import torch

    torch.manual_seed(seed)
    targets = r"model\.(text_model\.)?layers\..*\.(q_proj|v_proj|down_proj)"
    config = peft.LoraConfig(r=rank, lora_alpha=alpha, target_modules=targets, init_lora_weights=False)
    peft.get_peft_model(network(name), config).save_pretrained(folder)
    return Adapter(name=folder.name, folder=str(folder))


def chance_of_a(adapter):
    """By peft, on the tokens that the Learner would train on."""
    import peft
    import torch

    from ch_ray.models.local.lexicon import Lexicon

    renderer = Lexicon(ModelSettings(name=NAME)).renderer
    a, b = (renderer.reply(Assistant(text=json.dumps({"press": {"button": each}}))) for each in "AB")
    [at] = [at for at, pair in enumerate(zip(a, b, strict=True)) if len({*pair}) > 1]
    model = peft.PeftModel.from_pretrained(network(NAME), adapter.folder)
    logits = model(torch.tensor([renderer.prompt(CHOICE) + a[:at]])).logits[0, -1]
    return (logits[[a[at], b[at]]] / HEAT).softmax(0)[0].item()


def wearing(request, adapter, **more):
    return request.model_copy(update={"adapter": adapter, **more})


def hold_to_the_record(found):
    if os.environ.get("CH_VLLM_RECORD"):
        kept = json.loads(RECORDED.read_bytes()) if RECORDED.exists() else {}
        lines = (f" {json.dumps(name)}: {json.dumps(each)}" for name, each in (kept | found).items())
        RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    for name, (answer, recorded) in exchanges.differences(found).items():
        assert answer == recorded, name


@asynccontextmanager
async def opened(group, name, **settings):
    model = open_model(preset(group, name=name, **GREEDY | settings))
    try:
        yield model
    finally:
        await model.close()


def processes():
    return [each for each in psutil.Process().children(recursive=True) if each.status() != "zombie"]


async def test_adapters_tokens_probabilities_and_a_crash(tmp_path):
    one, two, large = (lora(tmp_path / f"v{n}", NAME, n, rank) for n, rank in enumerate((8, 8, 32)))
    stories = [wearing(STORY, each) for each in (None, one, two, one)]
    async with opened("local", NAME) as local:
        expected = [(await local.reply(each)).message.text for each in stories]
    async with opened("vllm", NAME, serve=True) as model:
        texts = [(await model.reply(each)).message.text for each in stories]
        print(*texts, sep="\n")
        assert (texts, len({*texts})) == (expected, 3)
        assert [each.message.text for each in await asyncio.gather(*map(model.reply, stories))] == texts
        with pytest.raises(RunError, match=r"Raise model\.server\.rank"):
            await model.reply(wearing(STORY, large))

        async with opened("vllm", NAME, serve=True, temperature=HEAT, max_output_tokens=32) as teacher:
            played = await teacher.reply(wearing(answered(OPENING, calling()), two, must_call=True))
            assert played.message.calls[0].name == "press_buttons"
            reply = await teacher.reply(wearing(CHOICE, two, alternatives=16))
        shares = {message.calls[0].arguments: share for message, share in reply.alternatives}
        print(shares, wanted := chance_of_a(two))

        endpoint = await model._server.start()
        root = endpoint.url.removesuffix("/v1")
        hold_to_the_record(exchanges.with_every_flag(root, endpoint.key, one.folder, large.folder))

        before = processes()
        next(each for each in before if "Worker" in each.name() or "Engine" in each.name()).kill()
        with pytest.raises(OutageError) as outage:
            await model.reply(stories[2])
        print(outage.value)
        assert (await model.reply(stories[2])).message.text == texts[2]
        started = before + processes()
    assert not [each for each in started if each.is_running() and each.status() != "zombie"]
    assert shares['{"button": "A"}'] == pytest.approx(wanted, abs=0.001)


async def test_images_are_the_tokens_and_pixels_that_training_sees(tmp_path):
    adapter, requests = lora(tmp_path / "v1", SEEING, 1, alpha=6), []
    for colour, each in (("red", None), ("blue", None), ("blue", adapter)):
        Image.new("RGB", (320, 288), colour).save(png := io.BytesIO(), "PNG")
        question = User(text="Describe this picture in detail.", image=png.getvalue())
        requests.append(Request(system="Look.", messages=(question,), adapter=each))
    async with opened("local", SEEING, vision=True) as local:
        expected = [await local.reply(each) for each in requests]
    server = {"arguments": ("--skip-mm-profiling",)}
    async with opened("vllm", SEEING, serve=True, server=server) as model:
        replies = [await model.reply(each) for each in requests]
    print(*((each.message.text, each.usage.input) for each in replies), sep="\n")
    assert [(r.message.text, r.usage.input) for r in replies] == [
        (r.message.text, r.usage.input) for r in expected
    ]
    assert len({each.message.text for each in replies}) == 3


async def test_a_server_without_the_flags():
    command = ("env", "-u", "VLLM_ALLOW_RUNTIME_LORA_UPDATING", os.environ["CH_VLLM"])
    server = {"command": command, "arguments": ("--no-enable-lora", "--no-enable-scale-out")}
    async with opened("vllm", NAME, serve=True, server=server, rendering="chat") as model:
        assert (await model.reply(STORY)).message.text
        endpoint = await model._server.start()
        hold_to_the_record(exchanges.with_no_flag(endpoint.url.removesuffix("/v1"), endpoint.key))
