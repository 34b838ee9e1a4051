"""The routes that vLLM has beside OpenAI's."""

from collections.abc import Mapping

from ch_ray.models.sdk import SdkModel
from ch_ray.models.served import Refusal


class Routes:
    def __init__(self, model: SdkModel) -> None:
        self.root = model.endpoint.url.rstrip("/").removesuffix("/v1")
        self.host = model.endpoint.host
        self.quote = model.quote
        self._refusal = model.refusal
        self._http = model.http
        self._headers = {"Authorization": f"Bearer {model.endpoint.key}"}

    async def post(self, path: str, body: Mapping[str, object]) -> str | Refusal:
        """The answer as text, since not all of them are JSON."""
        response = await self._http.post(self.root + path, json=body, headers=self._headers)
        return response.text if response.is_success else self._refusal(response)
