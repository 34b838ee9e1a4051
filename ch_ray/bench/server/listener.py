"""The server itself: its routes, and the script's turn."""

import json
import re
import threading
from collections.abc import Callable
from typing import Self

from ch_ray.bench.server.anthropic import Anthropic
from ch_ray.bench.server.connections import Listener, Outcome
from ch_ray.bench.server.dialect import Counts, Dialect, Response, check_turns, count, retry_header
from ch_ray.bench.server.gemini import Gemini
from ch_ray.bench.server.openai import OpenAI
from ch_ray.bench.server.responses import Responses
from ch_ray.bench.server.script import Fault, Script
from ch_ray.models.history import identify
from ch_ray.models.protocol import Assistant, Request

_ROUTES: dict[str, Dialect] = {
    r"/v1\w*/(?:.+/)?models/(?P<model>[^/]+):generateContent": Gemini(),
    r"/v1/chat/completions": OpenAI(),
    r"/v1/responses": Responses(),
    r"/v1/messages": Anthropic(),
}

Count = Callable[[Request, Assistant], Counts]


class ScriptedServer:
    """Speaks the Gemini, OpenAI and Anthropic APIs on loopback while its `with` block lasts.

    The script is called on the connection's own thread, so it may block. If it raises, that client gets a
    400, and the exception is raised again when the block ends. The server remembers nothing that would
    change an answer.

    `key` is the only API key accepted, if one is given. The real APIs take calls that another model wrote,
    unsigned; this one does so only with `foreign_history`, so that a lost signature fails a test. A long
    benchmark turns `record` off, which leaves `requests` and `bodies` empty. `count` gives the usage that
    each reply reports.
    """

    port = 0
    """Any that is free, unless this is set before the `with` block."""

    def __init__(
        self,
        script: Script,
        *,
        key: str | None = None,
        foreign_history: bool = False,
        record: bool = True,
        count: Count = count,
    ) -> None:
        self.requests: list[Request] = []
        """Those that reached the script, in the order of their arrival."""
        self.bodies: list[bytes] = []
        """The same requests as they were sent."""
        self._script = script
        self._key = key
        self._foreign_history = foreign_history
        self._record = record
        self._count = count
        self._failures: list[BaseException] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._listener = Listener(self.port, self._answer)
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.stop()
        if self._failures:
            raise self._failures[0]

    def url(self, provider: str) -> str:
        """The `model.base_url` for `gemini`, `vertex`, `openai` or `anthropic`."""
        path = {"gemini": "", "vertex": "", "openai": "/v1", "anthropic": ""}[provider]
        return f"http://127.0.0.1:{self._listener.server_address[1]}{path}"

    def _answer(self, path: str, key: str, sent: bytes) -> Outcome:
        routes = [(m, dialect) for route, dialect in _ROUTES.items() if (m := re.fullmatch(route, path))]
        if not routes:
            return Response(404, {"error": {"message": f"No route {path}"}})
        [(route, dialect)] = routes
        if re.fullmatch(r"/v1/models/gemini-.+-latest:generateContent", path):
            return dialect.error(404, f"models/{route['model']} is not found for API version v1")
        if self._key not in (None, key):
            return dialect.error(401, f"Incorrect API key provided: {key}")
        try:
            body = json.loads(sent)
            model = route.groupdict().get("model") or body["model"]
            request = dialect.decode(body, model, self._foreign_history)
            check_turns(request.messages)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return dialect.error(400, f"{type(error).__name__}: {error}")
        if self._record:
            with self._lock:
                self.requests.append(request)
                self.bodies.append(sent)
        try:
            return _play(self._script(request), request, dialect, model, self._count)
        except BaseException as error:  # pytest's own failures are not `Exception`s.
            self._failures.append(error)
            return dialect.error(400, f"The script raised {error!r}")


def _play(answer: Assistant | Fault, request: Request, dialect: Dialect, model: str, count: Count) -> Outcome:
    if isinstance(answer, Assistant):
        named = identify(answer.calls, request)
        calls = tuple(given if given.id else new for given, new in zip(answer.calls, named, strict=True))
        message = Assistant(text=answer.text, calls=calls)
        return dialect.reply(message, None, count(request, message), model)
    match answer.kind:
        case int(status) if answer.body is not None:
            return Response(status, answer.body, retry_header(answer.retry_after))
        case int(status):
            return dialect.error(status, "A scripted fault.", answer.retry_after)
        case "quota":
            return dialect.quota()
        case "hang" | "cut" | "garbage" as mishap:
            return mishap
        case "empty" | "blocked" | "truncated" | "malformed" | "overflow" as flaw:
            message = Assistant(text="I was about to" if flaw == "truncated" else "")
            return dialect.reply(message, flaw, count(request, message), model)
    raise ValueError(f"There is no fault called {answer.kind!r}")
