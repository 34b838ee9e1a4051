"""`model=vllm` against the stand-in, and the stand-in against what the real server answered."""

import asyncio
import json
from contextlib import asynccontextmanager
from pathlib import Path
from shutil import copytree

import llguidance.hf
import pytest

from ch_ray.bench.server.vllm import VllmStandIn, press_a
from ch_ray.errors import RunError, UsageError
from ch_ray.models.catalog import check_model, open_model
from ch_ray.models.endpoint import VLLM_URL
from ch_ray.models.local.grammar import grammar_for
from ch_ray.models.local.lexicon import Lexicon
from ch_ray.models.protocol import Adapter, Assistant, Reply, Request, User
from ch_ray.models.vllm import shelf
from ch_ray.models.vllm.draws import Draw, pooled
from tests.models.conversations import OPENING, answered, calling, preset
from tests.models.local.small import SHAPE, small_tokenizer
from tests.models.vllm import exchanges


def adapter(folder, rank=8):
    folder.mkdir(parents=True)
    (folder / "adapter_config.json").write_text(json.dumps({"peft_type": "LORA", "r": rank}))
    (folder / "adapter_model.safetensors").write_bytes(b"")
    return Adapter(name=folder.name, folder=str(folder))


def wearing(adapter, request=OPENING):
    return request.model_copy(update={"adapter": adapter})


def call_text(button):
    return json.dumps({"press_buttons": {"buttons": [button]}})


def name_the_folder(order):
    return [(call_text("/".join(Path(order.adapter or "base").parts[-2:])), 1.0)]


def pressed(message):
    return json.loads(message.calls[0].arguments)["buttons"][0]


@asynccontextmanager
async def client(server, name, **overrides):
    model = open_model(preset("vllm", name=name, base_url=server.url("openai"), **overrides))
    try:
        yield model
    finally:
        await model.close()


def test_the_stand_in_answers_as_the_real_server_did(tmp_path):
    folders = adapter(tmp_path / "a").folder, adapter(tmp_path / "b", rank=32).folder
    with VllmStandIn(exchanges.NAME, key="key") as server:
        root = server.url("openai").removesuffix("/v1")
        found = exchanges.with_every_flag(root, "key", *folders)
        server.lora_routes = server.scale_out = False
        found |= exchanges.with_no_flag(root, "key")
    assert exchanges.differences(found) == {}
    assert found.keys() == json.loads(exchanges.RECORDED.read_bytes()).keys()


async def test_each_request_is_answered_by_the_adapter_that_it_names(small, tmp_path):
    adapters = [adapter(tmp_path / name) for name in ("one/0001", "two/0001", "one/0002")] * 3
    with VllmStandIn(small, name_the_folder) as server:
        async with client(server, small) as model:
            replies = await asyncio.gather(*(model.reply(wearing(each)) for each in adapters))
    assert [pressed(each.message) for each in replies] == ["one/0001", "two/0001", "one/0002"] * 3
    assert [(each.model, each.adapter) for each in replies] == [(small, each.name) for each in adapters]
    assert len(server.adapters) == 3


async def test_model_adapter_answers_where_a_request_names_none(small, tmp_path):
    with VllmStandIn(small, name_the_folder) as server:
        async with client(server, small, adapter=adapter(tmp_path / "my/lora").folder) as model:
            reply = await model.reply(OPENING)
    assert (pressed(reply.message), reply.adapter[:5]) == ("my/lora", "lora-")


async def test_an_adapter_is_loaded_again_after_a_restart(small, tmp_path):
    request = wearing(adapter(tmp_path / "one/0001"))
    with VllmStandIn(small, name_the_folder) as server:
        async with client(server, small) as model:
            first = await model.reply(request)
            server.adapters.clear()
            assert await model.reply(request) == first


async def test_only_idle_adapters_of_our_own_are_unloaded_and_they_come_back(small, tmp_path, monkeypatch):
    old, recent, new = (adapter(tmp_path / f"one/000{n}") for n in (1, 2, 3))
    with VllmStandIn(small, name_the_folder) as server:
        server.adapters["theirs"] = "theirs"
        async with client(server, small) as model:
            await model.reply(wearing(old))
            await model.reply(wearing(recent))
        assert [*server.adapters.values()] == ["theirs", old.folder, recent.folder]
        monkeypatch.setattr(shelf, "IDLE_SECONDS", 0)
        async with client(server, small) as model:
            await model.reply(wearing(new))
            assert [*server.adapters.values()] == ["theirs", new.folder]
            assert pressed((await model.reply(wearing(old))).message) == "one/0001"


@pytest.mark.parametrize(
    ("flag", "value", "way_out"),
    [
        ("lora_routes", False, "VLLM_ALLOW_RUNTIME_LORA_UPDATING=True"),
        ("rank", 1, "rank 8 is greater than max_lora_rank 1.*Raise model.server.rank"),
        ("scale_out", False, "Start vLLM 0.32 or later with --enable-scale-out"),
        ("expand", lambda order: [0, *order.tokens], "read other tokens than training would"),
    ],
)
async def test_a_server_that_was_started_wrongly_is_told_how_to_start(small, tmp_path, flag, value, way_out):
    with VllmStandIn(small) as server:
        setattr(server, flag, value)
        async with client(server, small) as model:
            with pytest.raises(RunError, match=way_out):
                await model.reply(wearing(adapter(tmp_path / "a")))


async def test_an_adapter_that_the_server_cannot_see_is_named(small):
    with VllmStandIn(small) as server:
        async with client(server, small) as model:
            with pytest.raises(RunError, match=r"/elsewhere/a .*its own disk"):
                await model.reply(wearing(Adapter(name="a", folder="/elsewhere/a")))


async def test_the_server_is_sent_the_learners_tokens_and_the_local_grammar(small):
    request = answered(OPENING, calling(), User(text="A sign says <|end|>"))
    with VllmStandIn(small) as server:
        async with client(server, small, rendering="tokens") as model:
            reply = await model.reply(request)
    [order], renderer = server.orders, Lexicon(preset("local", name=small)).renderer
    assert (order.tokens, reply.usage.input) == (renderer.prompt(request), len(order.tokens))
    assert order.sampling["structured_outputs"] == {"grammar": grammar_for(request)}
    assert order.sampling["stop_token_ids"] == [renderer.end_token]
    assert (pressed(reply.message), reply.flaw, reply.adapter) == ("A", None, "")


async def test_a_remark_may_end_with_a_turns_end_that_is_not_the_tokenizers_eos(small, tmp_path):
    tokenizer, folder = small_tokenizer(), str(copytree(small, tmp_path / "model"))
    tokenizer.eos_token = "<|start|>"
    tokenizer.save_pretrained(folder)
    with VllmStandIn(folder) as server:
        async with client(server, folder, rendering="tokens") as model:
            await model.reply(OPENING)
    [order] = server.orders
    # As vLLM checks a grammar, with no tokenizer, and then compiles it.
    grammar = llguidance.grammar_from("grammar", order.sampling["structured_outputs"]["grammar"])
    assert not llguidance.LLMatcher.validate_grammar(grammar)
    matcher = llguidance.LLMatcher(llguidance.hf.from_tokenizer(tokenizer, SHAPE["vocab_size"]), grammar)
    [end] = order.sampling["stop_token_ids"]
    assert end != tokenizer.eos_token_id
    assert matcher.consume_tokens(tokenizer.encode("Go north", add_special_tokens=False))
    assert matcher.compute_logit_bias()[end]


async def test_messages_are_sent_with_no_adapter_or_where_chat_is_asked_for(tmp_path):
    with VllmStandIn("base") as server:
        async with client(server, "base") as plain, client(server, "base", rendering="chat") as chat:
            replies = [await plain.reply(OPENING), await chat.reply(wearing(adapter(tmp_path / "a")))]
    assert (server.requests, server.orders) == ([OPENING] * 2, [])
    assert [json.loads(body)["model"] for body in server.bodies] == ["base", *server.adapters]
    assert [reply.adapter for reply in replies] == ["", "a"]


@pytest.mark.parametrize(
    ("words", "window", "settings", "flaw"),
    [
        (1, 2048, {"max_output_tokens": 16}, "truncated"),
        (1, 2048, {"window_tokens": 256}, "overflow"),
        (3000, 2048, {}, "overflow"),
        (1, 64, {}, "overflow"),
    ],
)
async def test_a_limit_is_a_flaw_and_no_prompt_is_cut(small, words, window, settings, flaw):
    request = Request(system="", messages=(User(text="north " * words),))
    with VllmStandIn(small, lambda _: [("word" * 100, 1.0)]) as server:
        server.window = window
        async with client(server, small, rendering="tokens", **settings) as model:
            assert (await model.reply(request)).flaw == flaw


async def test_a_teacher_gives_its_probabilities_in_one_call(small):
    samples = [(call_text("DOWN"), 0.1), *[(call_text("UP"), 0.7)] * 3]
    with VllmStandIn(small, lambda _: samples) as server:
        async with client(server, small, rendering="tokens") as model:
            reply = await model.reply(OPENING.model_copy(update={"alternatives": 4}))
    assert [order.sampling["n"] for order in server.orders] == [4]
    shares = [(pressed(message), share) for message, share in reply.alternatives]
    assert shares == [("UP", pytest.approx(0.85)), ("DOWN", pytest.approx(0.15))]
    assert reply.message == reply.alternatives[0][0]
    assert Reply.model_validate_json(reply.model_dump_json()) == reply


@pytest.mark.parametrize("rendering", ["tokens", "chat"])
async def test_a_greedy_teacher_draws_one_sample(small, rendering):
    with VllmStandIn(small) as server:
        async with client(server, small, rendering=rendering, temperature=0) as model:
            reply = await model.reply(OPENING.model_copy(update={"alternatives": 4}))
    assert reply.alternatives == ((reply.message, 1.0),)


@pytest.mark.parametrize("logprob", [None, -200.0])
def test_long_replies_and_those_with_no_figure_are_weighted_by_frequency(logprob):
    draws = [Draw(Reply(message=Assistant(text=text)), logprob) for text in "abbb"]
    cut = Draw(Reply(message=Assistant(text="c"), flaw="truncated"), 0.0)
    assert [(m.text, p) for m, p in pooled([cut, *draws]).alternatives] == [("b", 0.75), ("a", 0.25)]
    assert pooled([cut]) == cut.reply


async def test_vllms_own_key_is_sent_rather_than_openais(small, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "openai")
    monkeypatch.setenv("VLLM_API_KEY", "vllm")
    with VllmStandIn(small, press_a, key="vllm") as server:
        async with client(server, small, rendering="tokens") as model:
            assert (await model.reply(OPENING)).message.calls


@pytest.mark.parametrize(
    ("group", "settings", "said"),
    [
        ("openai", {"adapter": "a"}, "takes no model.adapter"),
        ("tiny", {"serve": True}, "model.serve needs a vLLM server"),
        ("gemini-flash", {"rendering": "tokens"}, "model.rendering=tokens needs a vLLM server"),
        ("vllm", {"name": "a/b", "serve": True, "base_url": "http://127.0.0.1:1/v1"}, "model.serve=false"),
        ("vllm", {"name": "no such/folder/", "serve": True}, "neither a folder nor a name"),
    ],
)
def test_settings_that_would_be_ignored_are_refused(group, settings, said):
    with pytest.raises(UsageError, match=said):
        check_model(preset(group, **settings), need_key=False)


def test_the_presets_address_is_the_one_that_serve_may_keep():
    assert preset("vllm").base_url == VLLM_URL
