"""The same requests for a real vLLM and for the stand-in. recorded.json has the real one's answers."""

import json
from pathlib import Path

import httpx2

RECORDED = Path(__file__).with_name("recorded.json")
NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
WINDOW = 2048
HELLO = [1, 4093, 198, 19556, 2, 198, 1, 520, 9531, 198]
LOAD, UNLOAD, GENERATE = "/v1/load_lora_adapter", "/v1/unload_lora_adapter", "/inference/v1/generate"


def generation(model, tokens=HELLO, **sampling):
    return {
        "model": model,
        "token_ids": tokens,
        "content_parts": [],
        "return_token_ids": True,
        "output_mode": "text",
        "sampling_params": {"max_tokens": 2, "temperature": 0} | sampling,
    }


def with_every_flag(root, key, small, large):
    """`small` and `large` are adapters of rank 8 and 32, for a server that takes 16."""
    chat = {"model": "absent", "messages": [{"role": "user", "content": "Hello"}]}
    requests = {
        "health": ("/health", None),
        "no route": ("/v1/nothing", {}),
        "load": (LOAD, {"lora_name": "a", "lora_path": small}),
        "load again": (LOAD, {"lora_name": "a", "lora_path": small}),
        "load too large": (LOAD, {"lora_name": "b", "lora_path": large}),
        "load missing": (LOAD, {"lora_name": "c", "lora_path": f"{small}-missing"}),
        "generate": (GENERATE, generation("a")),
        "generate with logprobs": (GENERATE, generation("a", n=2, logprobs=0, temperature=0.01)),
        "generate too long": (GENERATE, generation(NAME, [500] * (WINDOW + 1))),
        "generate unknown": (GENERATE, generation("absent")),
        "chat unknown": ("/v1/chat/completions", chat),
        "unload": (UNLOAD, {"lora_name": "a"}),
        "unload again": (UNLOAD, {"lora_name": "a"}),
        "generate unloaded": (GENERATE, generation("a")),
    }
    return answers(root, key, requests) | answers(root, "wrong", {"wrong key": (GENERATE, generation(NAME))})


def with_no_flag(root, key):
    requests = {
        "plain: load": (LOAD, {"lora_name": "a", "lora_path": "a"}),
        "plain: generate": (GENERATE, generation(NAME)),
    }
    return answers(root, key, requests)


def answers(root, key, requests):
    headers, found = {"Authorization": f"Bearer {key}"}, {}
    with httpx2.Client(base_url=root, headers=headers, timeout=300, trust_env=False) as http:
        for name, (path, body) in requests.items():
            response = http.get(path) if body is None else http.post(path, json=body)
            is_json = response.headers.get("content-type") == "application/json"
            found[name] = {
                "status": response.status_code,
                "body": response.json() if is_json else response.text,
            }
    return found


def differences(found):
    """Errors and texts must be the recorded ones. A generation may have fewer fields, and other words."""
    recorded = json.loads(RECORDED.read_bytes())
    return {name: (each, recorded[name]) for name, each in found.items() if not _agrees(each, recorded[name])}


def _agrees(answer, real):
    if not (isinstance(real["body"], dict) and "choices" in real["body"]):
        return answer == real
    return _has_shape(answer, real)


def _has_shape(ours, real, key=""):
    if key in ("status", "model", "prompt_token_ids", "finish_reason", "index", "completion_tokens"):
        return ours == real
    if isinstance(ours, dict):
        return all(name in real and _has_shape(ours[name], real[name], name) for name in ours)
    if isinstance(ours, list):
        return len(ours) == len(real) and all(map(_has_shape, ours, real))
    return type(ours) is type(real)
