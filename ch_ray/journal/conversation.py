"""What a model is sent, rebuilt from events. It only grows, until an opening starts a new one."""

from ch_ray.journal.events import Called, Opening, Prompted, Replied
from ch_ray.models.protocol import Message, Reply, Request, Result

_BYTES_PER_TOKEN = 3.5
_TOKENS_PER_IMAGE = 280


class Conversation:
    def __init__(self) -> None:
        self.opening: Opening | None = None
        self.messages: list[Message] = []
        self.shown: set[str] = set()
        self.harness_version = 0
        self.last: Reply | None = None
        self.tokens = 0
        """The provider's last count where that is higher than our estimate."""
        self.opening_tokens = 0

    def add(self, *events: Prompted | Replied | Called, frame: bytes | None = None) -> None:
        for event in events:
            match event:
                case Prompted():
                    self._prompt(event, frame)
                case Replied(reply=reply):
                    self.messages.append(reply.message)
                    self.last = reply
                    written = reply.message.text + "".join(call.arguments for call in reply.message.calls)
                    self.tokens = max(self.tokens, reply.usage.input) + estimate_tokens(written)
                case Called(call=call, outcome=outcome):
                    self.messages.append(Result(call_id=call.id, name=call.name, text=outcome.text))
                    self.tokens += estimate_tokens(outcome.text)

    def _prompt(self, event: Prompted, frame: bytes | None) -> None:
        message = event.message.model_copy(update={"image": frame}) if event.framed else event.message
        size = estimate_tokens(message.text) + (_TOKENS_PER_IMAGE if message.image else 0)
        if event.opening:
            self.opening, self.messages, self.shown = event.opening, [], set()
            self.tokens = estimate_tokens(event.opening.model_dump_json())
            self.opening_tokens = self.tokens + size
        self.messages.append(message)
        self.shown.update(event.shown)
        self.harness_version = event.harness_version
        self.tokens += size

    def is_full(self, budget: int) -> bool:
        """Whether to start afresh. A large opening still gets room to grow, or nothing would ever cache."""
        # Whatever made the provider refuse is still in the history, and would again.
        refused = self.last is not None and self.last.flaw in ("overflow", "blocked")
        return refused or self.tokens > max(budget, self.opening_tokens + budget // 3)

    def request(self, *, seed: int, must_call: bool) -> Request:
        assert self.opening, "a conversation begins with an opening"
        return Request(
            system=self.opening.system,
            tools=self.opening.tools,
            messages=tuple(self.messages),
            seed=seed,
            must_call=must_call,
        )


def estimate_tokens(text: str) -> int:
    return round(len(text.encode()) / _BYTES_PER_TOKEN)
