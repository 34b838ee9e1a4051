"""Adapters and the memo of logits, on a small random model."""

import json
import shutil
from collections import Counter
from pathlib import Path
from threading import Event

import peft
import pytest
import torch
import transformers

import ch_ray
from ch_ray.errors import UsageError
from ch_ray.models.adapters import RECORD, Record, find_adapter
from ch_ray.models.local import wardrobe
from ch_ray.models.local.files import fingerprint
from ch_ray.models.local.memo import Memo
from ch_ray.models.local.sampler import Sampler
from ch_ray.models.protocol import Request, User
from tests.models.conversations import OPENING, preset
from tests.models.local.small import random_adapter, small_model
from tests.playing import Run

STORY = Request(system="Tell a story. " * 5, messages=(User(text="Begin."),))


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return small_model(tmp_path_factory.mktemp("models") / "small")


@pytest.fixture(scope="module")
def adapters(tmp_path_factory):
    return [random_adapter(tmp_path_factory.mktemp(f"v{seed}"), seed) for seed in (1, 2)]


def sampler_of(base, **settings):
    sampler = Sampler(preset("local", name=base, max_output_tokens=24, **settings))
    sampler.passes = []
    sampler._network.module.register_forward_hook(lambda *_: sampler.passes.append(1))
    return sampler


def ask(sampler, request, **changes):
    return sampler.sample(request.model_copy(update=changes), Event())


@pytest.mark.parametrize("largest_merged", [0, 1 << 30])
def test_an_adapter_computes_what_peft_does_and_comes_off_exactly(
    base, adapters, monkeypatch, largest_merged
):
    monkeypatch.setattr(wardrobe, "_LARGEST_MERGED", largest_merged)
    ours, theirs = (transformers.AutoModelForCausalLM.from_pretrained(base) for _ in range(2))
    tokens, clothes = torch.arange(20)[None], wardrobe.Wardrobe(ours, base)
    bare = ours(tokens).logits
    clothes.wear(adapters[1])
    clothes.wear(adapters[0])
    expected = peft.PeftModel.from_pretrained(theirs, adapters[0].folder)(tokens).logits
    assert torch.allclose(ours(tokens).logits, expected, atol=1e-4)
    assert not torch.allclose(bare, expected, atol=0.1)
    clothes.wear(None)
    assert torch.equal(ours(tokens).logits, bare)


def test_shared_weights_answer_each_adapter_as_its_own_would(base, adapters):
    shared, choices = sampler_of(base, temperature=0), [None, *adapters]
    alone = [ask(sampler_of(base, temperature=0), STORY, adapter=each) for each in choices]
    assert [ask(shared, STORY, adapter=each) for each in choices] == alone
    assert [reply.adapter for reply in alone] == ["", *(each.name for each in adapters)]
    assert len({reply.message for reply in alone}) == 3
    other = ask(shared, STORY, adapter=adapters[0], messages=(User(text="Again."),))
    assert other.usage.cached > len(STORY.system) / 2


def test_a_repeated_prompt_costs_no_pass_and_is_sampled_as_if_it_did(base):
    request = OPENING.model_copy(update={"must_call": True})
    quick, forgetful = sampler_of(base), sampler_of(base)
    forgetful._logits.get = lambda key, make: make()
    replies = [ask(quick, request, seed=seed).message for seed in range(12)]
    assert replies == [ask(forgetful, request, seed=seed).message for seed in range(12)]
    assert len(Counter(replies)) > 3
    passes = len(quick.passes)
    assert replies == [ask(quick, request, seed=seed).message for seed in range(12)]
    assert len(quick.passes) == passes < len(forgetful.passes)


def test_a_memo_drops_what_was_used_longest_ago():
    memo = Memo(4, len)
    for word in ("aa", "bb", "aa", "cc"):
        memo.get(word, lambda word=word: word)
    assert [memo.get(word, str) for word in ("aa", "cc", "bb")] == ["aa", "cc", ""]


def test_prompt_and_reply_keep_within_the_window(base):
    length = ask(sampler_of(base), STORY).usage.input
    flaws = [ask(sampler_of(base, window_tokens=length + room), STORY).flaw for room in (23, 24)]
    assert flaws[0] == "overflow" != flaws[1]


def test_an_adapter_of_another_model_is_refused(base, tmp_path):
    wide = random_adapter(tmp_path / "wide", 0, width=32)
    with pytest.raises(
        UsageError, match=r"another model: .* no model\.layers\.0\.mlp\.down_proj of its shape"
    ):
        ask(sampler_of(base), STORY, adapter=wide)
    with pytest.raises(UsageError, match="trained on small, not on some/other"):
        find_adapter(wide.folder, "some/other")
    record = Record(base="first-name", fingerprint=fingerprint(Path(base)))
    Path(wide.folder, RECORD).write_text("\ufeff" + record.model_dump_json())
    assert find_adapter(wide.folder, base).name.startswith("wide-")
    with pytest.raises(UsageError, match="trained on first-name"):
        find_adapter(wide.folder, small_model(tmp_path / "twin", seed=1))


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("adapter_config.json", None, r"it has no adapter_config\.json"),
        ("adapter_config.json", "{", "not a JSON object"),
        ("adapter_config.json", '{"peft_type": "IA3"}', "Only LoRA"),
        ("record.json", json.dumps({"format": 99, "more": 1}), "newer ch_ray"),
    ],
)
def test_a_folder_that_is_no_adapter_says_why(base, tmp_path, file, text, words):
    random_adapter(tmp_path, 0)
    (tmp_path / file).write_text(text) if text else (tmp_path / file).unlink()
    with pytest.raises(UsageError, match=words):
        find_adapter(str(tmp_path), base)


@pytest.mark.parametrize(("asked", "native"), [(True, True), (True, False), (False, True)])
def test_a_cpu_computes_in_bf16_only_if_it_is_asked_to_and_has_it(base, adapters, monkeypatch, asked, native):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    sampler = sampler_of(base, cpu_bf16=asked, device="cpu")
    assert sampler._network.module.dtype == (torch.bfloat16 if asked and native else torch.float32)
    assert ask(sampler, STORY, adapter=adapters[0]).message != ask(sampler, STORY).message


def test_a_run_keeps_its_adapter_and_notices_a_change(base, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    source, out = tmp_path / "mine", tmp_path / "run"
    words = [
        "model=tiny",
        f"model.name={base}",
        f"model.adapter={source}",
        "harness=minimal",
        "cluster=inline",
    ]

    def play(steps):
        ch_ray.run(*words, f"out={out}", f"limits.steps={steps}")

    with pytest.raises(UsageError, match="no such folder"):
        play(1)
    assert not out.exists()
    name = find_adapter(random_adapter(source, 1).folder, base).name
    play(1)
    random_adapter(source, 2)
    with pytest.raises(UsageError, match=f"has changed since .* it was {name}"):
        play(2)
    shutil.rmtree(source)
    play(2)
    assert [event.reply.adapter for event in Run(out).events if event.kind == "replied"] == [name, name]
