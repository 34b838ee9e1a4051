"""A vLLM server: OpenAI's chat, and beside it adapters, prompts as tokens, and probabilities."""

import asyncio

from pydantic import BaseModel

from ch_ray.errors import RunError
from ch_ray.models.completions import Choice, Counts
from ch_ray.models.endpoint import Endpoint
from ch_ray.models.history import data_url
from ch_ray.models.local.grammar import grammar_for
from ch_ray.models.local.spelling import reply_to
from ch_ray.models.openai import OpenAIModel
from ch_ray.models.protocol import Flaw, OutageError, Reply, Request, Usage
from ch_ray.models.served import Refusal
from ch_ray.models.settings import ModelSettings
from ch_ray.models.vllm.draws import Draw, pooled
from ch_ray.models.vllm.routes import Routes
from ch_ray.models.vllm.shelf import Shelf, served_name
from ch_ray.models.vllm.tokens import Rendered, render

GENERATE = "/inference/v1/generate"
_LEAST_ROOM = 256
_GREEDY_BELOW = 1e-5
_LOADS = 3
"""Another client may unload an adapter between our load and our request."""


class _Written(Choice):
    text: str
    token_ids: list[int]


class _Generation(BaseModel):
    choices: list[_Written]
    prompt_token_ids: list[int]
    usage: Counts


class VllmModel(OpenAIModel):
    """With no adapter, tokens or alternatives it sends what `OpenAIModel` does, so any imitator will do."""

    def __init__(self, settings: ModelSettings, endpoint: Endpoint | None = None) -> None:
        super().__init__(settings, endpoint)
        self._routes = Routes(self)
        self._shelf = Shelf(self._routes)
        self._temperature = 1.0 if settings.temperature is None else settings.temperature

    async def ask(self, request: Request) -> Reply | Refusal:
        if request.alternatives and self._temperature < _GREEDY_BELOW:
            # The samples would all be alike, and vLLM refuses to draw more than one.
            request = request.model_copy(update={"alternatives": 1})
        if (adapter := request.adapter) is None:
            return await self._ask_of(self.settings.name, request)
        # Asking first needs no memory of what the server holds, which a restart would make wrong.
        for _ in range(_LOADS):
            self._shelf.note_use(adapter)
            answer = await self._ask_of(served_name(adapter), request)
            if isinstance(answer, Reply):
                return answer.model_copy(update={"model": self.settings.name, "adapter": adapter.name})
            if answer.status != 404:
                return answer
            if refusal := await self._shelf.load(adapter):
                return refusal
        raise OutageError(f"vLLM at {self.endpoint.host} loads the adapter {adapter.name}, and then lacks it")

    async def _ask_of(self, name: str, request: Request) -> Reply | Refusal:
        rendering = self.settings.rendering
        tokens = rendering == "tokens" or (rendering == "auto" and request.adapter)
        draws = await (self._generate if tokens else self._chat)(name, request)
        if isinstance(draws, Refusal):
            return draws
        return pooled(draws) if request.alternatives else draws[0].reply

    async def _chat(self, name: str, request: Request) -> list[Draw] | Refusal:
        more = {"n": request.alternatives, "logprobs": True} if request.alternatives else {}
        answer = await self.complete(request, model=name, **more)
        if isinstance(answer, Refusal):
            return answer
        choices = answer.choices or [Choice()]
        return [Draw(self.read(answer, choice, request), choice.logprob) for choice in choices]

    async def _generate(self, name: str, request: Request) -> list[Draw] | Refusal:
        settings = self.settings
        prompt = await asyncio.to_thread(render, settings, request)
        room = budget = settings.max_output_tokens
        if settings.window_tokens:
            room = min(budget, settings.window_tokens - len(prompt.tokens))
        if room < min(budget, _LEAST_ROOM):
            return Refusal(400, "", overflow=True)
        answer = await self._routes.post(GENERATE, self._order(name, request, prompt, room))
        if isinstance(answer, Refusal):
            no_route = (answer.status, answer.message) == (404, "Not Found")
            if no_route or "--enable-scale-out" in answer.message:
                raise RunError(
                    f"The server at {self.endpoint.host} takes no prompt as tokens. Start vLLM 0.32 or later "
                    "with --enable-scale-out, or say model.rendering=chat for weights that ch did not train."
                )
            return answer
        generation = self.parse(_Generation, answer)
        if generation.prompt_token_ids != prompt.tokens:
            raise RunError(
                f"vLLM at {self.endpoint.host} read other tokens than training would "
                f"({len(generation.prompt_token_ids)} against {len(prompt.tokens)}): it expands images in "
                "another way. Give it the --mm-processor-kwargs of docs/models.md, or say model.vision=false."
            )
        if not generation.choices or any(
            each.finish_reason in ("abort", "error") for each in generation.choices
        ):
            raise self.abandoned()
        details = generation.usage.prompt_tokens_details
        usage = Usage(
            input=len(prompt.tokens),
            cached=(details and details.cached_tokens) or 0,
            output=sum(len(each.token_ids) for each in generation.choices),
        )
        return [Draw(self._reply(each, request, usage), each.logprob) for each in generation.choices]

    def _order(self, name: str, request: Request, prompt: Rendered, room: int) -> dict[str, object]:
        sampling: dict[str, object] = {
            "max_tokens": room,
            "temperature": self._temperature,
            "seed": request.seed,
            "stop_token_ids": [prompt.end_token],
        }
        if request.tools:
            # vLLM's grammars end with the tokenizer's EOS and mask any other stop token, such as Gemma's.
            closer = None if prompt.ends_with_eos else prompt.end_token
            sampling["structured_outputs"] = {"grammar": grammar_for(request, closer)}
        if request.alternatives:
            sampling |= {"n": request.alternatives, "logprobs": 0}
        return {
            "model": name,
            "token_ids": prompt.sent,
            "content_parts": [{"type": "image_url", "url": data_url(png)} for png in prompt.pngs],
            "sampling_params": sampling,
            "return_token_ids": True,
            "output_mode": "text",
        }

    def _reply(self, written: _Written, request: Request, usage: Usage) -> Reply:
        message = reply_to(request, written.text)
        flaw: Flaw | None = None
        # A call whose last brace was the last token allowed is whole.
        if written.finish_reason == "length" and not message.calls:
            flaw = "truncated" if len(written.token_ids) >= self.settings.max_output_tokens else "overflow"
        return self.billed(message, flaw, usage, None)
