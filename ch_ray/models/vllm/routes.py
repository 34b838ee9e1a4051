"""The routes that vLLM has beside OpenAI's."""

from collections.abc import Mapping

from ch_ray.models.history import parse_object
from ch_ray.models.openai import refusal_of
from ch_ray.models.served import Refusal, ServedModel


class Routes:
    def __init__(self, model: ServedModel) -> None:
        self.root = model.endpoint.url.rstrip("/").removesuffix("/v1")
        self.host = model.endpoint.host
        self.quote = model.quote
        self._http = model.http
        self._headers = {"Authorization": f"Bearer {model.endpoint.key}"}

    async def post(self, path: str, body: Mapping[str, object]) -> str | Refusal:
        """The answer as text, since not all of them are JSON."""
        response = await self._http.post(self.root + path, json=body, headers=self._headers)
        if response.is_success:
            return response.text
        return refusal_of(response.status_code, parse_object(response.text) or response.text, response)
