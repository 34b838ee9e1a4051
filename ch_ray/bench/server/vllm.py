"""A stand-in for vLLM, whose statuses and bodies are those that release 0.32.0 was seen to give.

`python -m ch_ray.bench.server.vllm serve ...` takes the real one's place in `model.server.command`.
"""

import json
import math
import os
import signal
from argparse import ArgumentParser
from base64 import b64decode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ch_ray.bench.server.connections import Outcome
from ch_ray.bench.server.dialect import Response, Wire
from ch_ray.bench.server.listener import ScriptedServer
from ch_ray.bench.server.script import Script
from ch_ray.models.protocol import Assistant

_NO_ROUTE = Response(404, {"detail": "Not Found"})
_NO_SCALE_OUT = "Scale-out endpoints are disabled. Restart vllm serve with --enable-scale-out to enable them."


@dataclass(frozen=True)
class Order:
    """A request on the token route."""

    tokens: list[int]
    pngs: list[bytes]
    adapter: str | None
    """Its folder."""
    sampling: Wire


Writer = Callable[[Order], Sequence[tuple[str, float]]]
"""Gives a text and its probability for each sample. Four characters count as a token."""


def press_a(order: Order) -> list[tuple[str, float]]:
    return [('{"press_buttons": {"buttons": ["A"]}}', 1.0)] * int(order.sampling.get("n", 1))


class VllmStandIn(ScriptedServer):
    """`write` answers on the token route and `script` on the chat route. Its attributes are vLLM's flags."""

    rank = 16
    window = 2048
    lora_routes = True
    scale_out = True

    def __init__(
        self,
        name: str,
        write: Writer = press_a,
        script: Script = lambda _: Assistant(text="Hello!"),
        *,
        key: str | None = None,
    ) -> None:
        super().__init__(script, key=key, foreign_history=True)
        self.adapters: dict[str, str] = {}
        """The folders of those that are loaded, by name. Clear it to play a restart."""
        self.orders: list[Order] = []
        self.expand: Callable[[Order], list[int]] = lambda order: order.tokens
        """What the model's processor makes of a prompt with images."""
        self._name = name
        self._write = write

    def _answer(self, path: str, key: str, sent: bytes) -> Outcome:
        if path == "/health":
            return Response(200, b"")
        if self._key not in (None, key):
            return Response(401, {"error": "Unauthorized"})
        body = json.loads(sent or "{}")
        match path:
            case "/v1/load_lora_adapter" if self.lora_routes:
                with self._lock:
                    return self._load(body["lora_name"], body["lora_path"])
            case "/v1/unload_lora_adapter" if self.lora_routes:
                return self._unload(body["lora_name"])
            case "/inference/v1/generate" if not self.scale_out:
                return _error(403, _NO_SCALE_OUT, "PermissionDeniedError")
            case "/inference/v1/generate" | "/v1/chat/completions":
                name, adapter = body["model"], self.adapters.get(body["model"])
                if name != self._name and adapter is None:
                    said = f"The model `{name}` does not exist. Valid aliases: {self._name}."
                    return _error(404, said, "NotFoundError", "model")
                sampling = body.get("sampling_params", body)
                if (samples := sampling.get("n", 1)) > 1 and sampling.get("temperature", 1) < 1e-5:
                    said = f"n must be 1 when using greedy sampling, got {samples}."
                    return _error(400, said, "BadRequestError")
                return super()._answer(path, key, sent) if "chat" in path else self._generate(body, adapter)
        return _NO_ROUTE

    def _load(self, name: str, folder: str) -> Response:
        if name in self.adapters:
            said = (
                f"The lora adapter '{name}' has already been loaded. If you want to load the adapter in "
                "place, set 'load_inplace' to True."
            )
            return _error(400, said, "InvalidUserInput")
        if not (config := Path(folder, "adapter_config.json")).is_file():
            return _error(404, f"Loading lora {name} failed: No adapter found for <path>", "NotFoundError")
        if (rank := json.loads(config.read_bytes())["r"]) > self.rank:
            said = (
                f"Call to add_lora method failed: Worker failed with error 'LoRA rank {rank} is greater than "
                f"max_lora_rank {self.rank}.', please check the stack trace above for the root cause"
            )
            return _error(500, said, "InternalServerError")
        self.adapters[name] = folder
        return Response(200, f"Success: LoRA adapter '{name}' added successfully.".encode())

    def _unload(self, name: str) -> Response:
        if self.adapters.pop(name, None) is None:
            return _error(404, f"The lora adapter '{name}' cannot be found.", "NotFoundError")
        return Response(200, f"Success: LoRA adapter '{name}' removed successfully.".encode())

    def _generate(self, body: Wire, adapter: str | None) -> Response:
        pngs = [b64decode(part["url"].partition(",")[2]) for part in body.get("content_parts", ())]
        order = Order(body["token_ids"], pngs, adapter, body["sampling_params"])
        if len(prompt := self.expand(order)) > self.window:
            said = (
                f"The decoder prompt (length {len(prompt)}) is longer than the maximum model length of "
                f"{self.window}. Make sure that `max_model_len` is no smaller than the number of text tokens."
            )
            return _error(400, said, "BadRequestError")
        self.orders.append(order)
        # The real one does not refuse a budget that would pass the window: it cuts the reply there.
        room = min(order.sampling["max_tokens"], self.window - len(prompt))
        choices = [_choice(at, *each, room, order.sampling) for at, each in enumerate(self._write(order))]
        written = sum(len(choice["token_ids"]) for choice in choices)
        usage: Wire = {
            "prompt_tokens": len(prompt),
            "completion_tokens": written,
            "total_tokens": len(prompt) + written,
            "prompt_tokens_details": {"cached_tokens": 0},
        }
        answer: Wire = {
            "model": body["model"],
            "usage": usage,
            "prompt_token_ids": prompt,
            "choices": choices,
        }
        return Response(200, answer)


def _choice(index: int, text: str, probability: float, room: int, sampling: Wire) -> Wire:
    pieces = [*(text[at : at + 4] for at in range(0, len(text), 4)), ""]
    kept = pieces[:room]
    content = [{"token": piece, "logprob": math.log(probability) / len(pieces)} for piece in kept]
    return {
        "index": index,
        "finish_reason": "stop" if kept == pieces else "length",
        "token_ids": [0] * len(kept),
        "text": "".join(kept),
        "logprobs": {"content": content} if "logprobs" in sampling else None,
    }


def _error(status: int, message: str, kind: str, param: str | None = None) -> Response:
    return Response(status, {"error": {"message": message, "type": kind, "param": param, "code": status}})


if __name__ == "__main__":
    parser = ArgumentParser(allow_abbrev=False)
    for flag in ("--served-model-name", "--port", "--max-lora-rank", "--max-model-len"):
        parser.add_argument(flag, required=True)
    flags, rest = parser.parse_known_args()
    server = VllmStandIn(flags.served_model_name, key=os.environ.get("VLLM_API_KEY"))
    server.port, server.rank = int(flags.port), int(flags.max_lora_rank)
    server.window = int(flags.max_model_len.replace("auto", "131072"))
    server.lora_routes = "VLLM_ALLOW_RUNTIME_LORA_UPDATING" in os.environ and "--enable-lora" in rest
    server.scale_out = "--enable-scale-out" in rest
    with server:
        signal.pause()
