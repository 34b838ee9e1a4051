"""How much of what a run sends to its model a provider could read from its cache."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from statistics import fmean

from ch_ray.bench.hosted import Place
from ch_ray.bench.scripted import MOST_STEPS, Actor, mark, open_actor, play, role_of, step_of, told
from ch_ray.bench.server import ScriptedServer
from ch_ray.bench.server.dialect import Counts
from ch_ray.errors import UsageError
from ch_ray.examples import unpack
from ch_ray.journal.conversation import Conversation
from ch_ray.journal.events import Called, Observed, Prompted, Replied
from ch_ray.journal.folder import Folder
from ch_ray.journal.segments import read_events
from ch_ray.journal.steps import steps_in
from ch_ray.models.protocol import Assistant, Message, Request, User
from ch_ray.values import Value

_TOKEN = re.compile(r" ?[^\W\d_]{1,8}|\d| ?[^\w\s]{1,3}|\s+|_")
"""An estimate that needs no download. On the example run's text it gives 93% of SmolLM2's count."""
_IMAGE_TOKENS = 280
_FRAMING_TOKENS = 4

Tokens = tuple[Hashable, ...]


class Traffic(Value):
    share: float
    """Of all roles' prompt tokens, those that repeat the start of the previous request, whoever made it."""
    mean_tokens: int
    growth: int
    """The tokens that a step adds to the agent's conversation."""


class CacheResult(Traffic):
    example: Traffic
    """The same of the example run's recorded requests, to which a real model replied."""
    share_by_role: dict[str, float]
    requests_by_role: dict[str, int]
    new_tokens_a_step: dict[str, int]
    """Those that repeat nothing, by the kind of request that they are in."""
    steps: int
    milestones: int
    edits: int
    """By the Refiner."""
    failures: tuple[str, ...]
    """Edits that were not in force at the next step."""


def bench_cache(steps: int = 1000, rewrites: float = 1, cluster: Place = "local") -> CacheResult:
    """`rewrites` is the share of refinements that rewrite the playbook."""
    if not (2 <= steps <= MOST_STEPS and 0 <= rewrites <= 1):
        raise UsageError(f"steps is from 2 to {MOST_STEPS:,}, and rewrites is from 0 to 1.")
    meter, missed = Meter(), list[str]()
    with open_actor(rewrites) as actor, tempfile.TemporaryDirectory() as scratch:

        def reply(request: Request) -> Assistant:
            if role_of(request) == "agent":
                missed.extend(_untold(actor, request))
            return actor.reply(request)

        # The run is billed these counts, as it would be a provider's, and compacts by them.
        with ScriptedServer(reply, record=False, count=meter.count) as server:
            status = play(server, Path(scratch, "run"), steps, f"cluster={cluster}")
        missed.extend(_stale(actor, Folder(Path(scratch, "run"))))
        example = _recorded(Folder(unpack("example", Path(scratch, "example"))))
    return CacheResult(
        **meter.traffic.model_dump(),
        example=example,
        share_by_role={role: round(meter.repeated[role] / sent, 3) for role, sent in meter.sent.items()},
        requests_by_role=dict(meter.requests),
        new_tokens_a_step={kind: round(count / steps) for kind, count in meter.new.most_common()},
        steps=status.steps,
        milestones=len(status.milestones),
        edits=sum(edit.after < steps for edit in actor.written),
        failures=tuple(missed),
    )


class Meter:
    """Counts requests as the server decoded them. They must come one at a time."""

    def __init__(self) -> None:
        self.requests = Counter[str]()
        self.sent = Counter[str]()
        self.repeated = Counter[str]()
        self.new = Counter[str]()
        self._previous: Sequence[Tokens] = ()
        self._conversation = 0
        self._growths: list[int] = []

    def count(self, request: Request, reply: Assistant) -> Counts:
        # Some providers put the tools first, where they would outlast a new playbook. This assumes not.
        parts = [_split(request.system), *(_split(tool.model_dump_json()) for tool in request.tools)]
        parts += map(_tokens, request.messages)
        role, size, repeated = role_of(request), sum(map(len, parts)), _shared(self._previous, parts)
        opens = len(request.messages) == 1
        self.requests[role] += 1
        self.sent[role] += size
        self.repeated[role] += repeated
        self.new[f"{role} {'opening' if opens else 'going on'}"] += size - repeated
        self._previous = parts
        if role == "agent":
            self._growths += [] if opens else [size - self._conversation]
            self._conversation = size
        return Counts(size, repeated, len(_tokens(reply)))

    @property
    def traffic(self) -> Traffic:
        return Traffic(
            share=round(self.repeated.total() / self.sent.total(), 3),
            mean_tokens=round(self.sent.total() / self.requests.total()),
            growth=round(fmean(self._growths or [0])),
        )


def _recorded(folder: Folder) -> Traffic:
    meter, conversations, frame = Meter(), defaultdict[str, Conversation](Conversation), None
    for event in read_events(folder):
        if isinstance(event, Observed):
            frame = event.frame
        elif isinstance(event, Prompted | Replied | Called):
            if isinstance(event, Replied):
                meter.count(conversations[event.role].request(seed=0, must_call=False), event.reply.message)
            conversations[event.role].add(event, frame=frame)
    return meter.traffic


@lru_cache(maxsize=1024)
def _split(text: str) -> Tokens:
    return tuple(_TOKEN.findall(text))


def _tokens(message: Message) -> Tokens:
    calls = message.calls if isinstance(message, Assistant) else ()
    text = message.text + "".join(f" {call.name} {call.arguments}" for call in calls)
    image = (hash(message.image),) * _IMAGE_TOKENS if isinstance(message, User) and message.image else ()
    return (message.role,) * _FRAMING_TOKENS + image + _split(text)


def _shared(before: Sequence[Tokens], after: Sequence[Tokens]) -> int:
    count = 0
    for old, new in zip(before, after, strict=False):
        if old != new:
            return count + sum(takewhile(bool, (a == b for a, b in zip(old, new, strict=False))))
        count += len(new)
    return count


def _untold(actor: Actor, request: Request) -> Iterator[str]:
    step, message = step_of(request), told(request)
    for edit in actor.written:
        if edit.after == step - 1 and edit.words not in (request.system if edit.key == "prompt" else message):
            yield f"step {step} was not told of {edit.key}"


def _stale(actor: Actor, folder: Folder) -> Iterator[str]:
    """A skill's code is in no request, so its result says which version ran."""
    rewritten = [0, *(edit.after for edit in actor.written if edit.key == "skill go")]
    for step in steps_in(read_events(folder)):
        latest = mark(max(after for after in rewritten if after < step.number))
        if any(each.call.name == "run_skill" and latest not in each.outcome.text for each in step.own_calls):
            yield f"step {step.number} did not run the latest skill go"
