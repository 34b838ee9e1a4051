"""Lessons as tokens: each distinct prompt once, with the weight of every reply to it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ch_ray.colearn.lessons import Lesson
from ch_ray.errors import UsageError
from ch_ray.models.history import parse_object
from ch_ray.models.local.grammar import grammar_for
from ch_ray.models.local.lexicon import Lexicon
from ch_ray.models.local.prompt import Prompt
from ch_ray.models.protocol import Assistant, Call, Request
from ch_ray.values import Json

Tokens = tuple[int, ...]


class Line(NamedTuple):
    """One sequence. The loss falls on its reply, which ends with the end token if it is whole."""

    prompt: Prompt
    reply: Tokens


@dataclass
class Exercise:
    prompt: Prompt
    grammar: str
    replies: defaultdict[Tokens, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def lines(self) -> list[Line]:
        return [Line(self.prompt, reply) for reply in self.replies]

    @property
    def likeliest(self) -> Tokens:
        return max(self.replies, key=self.replies.__getitem__)

    @property
    def mass(self) -> float:
        """The tokens of its replies, by their weights."""
        return sum(len(reply) * weight for reply, weight in self.replies.items())


class Workbook:
    """Sorts lessons into exercises, and counts those that it leaves out."""

    def __init__(self, lexicon: Lexicon, longest: int, longest_reply: int) -> None:
        self._lexicon = lexicon
        self._longest = longest
        self._longest_reply = longest_reply
        self.exercises: list[Exercise] = []
        self.counts: Counter[str] = Counter()
        """By the names of `Update`'s fields."""
        self._found: dict[tuple[Tokens, str], Exercise] = {}

    def add(self, lessons: Iterable[Lesson], loss: str, *, merge: bool = True) -> "Workbook":
        for lesson in lessons:
            prompt, grammar = self._lexicon.renderer.render(lesson.request), grammar_for(lesson.request)
            said = [
                (self._say(reply, lesson.request, grammar), share) for reply, share in _targets(lesson, loss)
            ]
            sayable = [(tokens, share) for tokens, share in said if tokens]
            # The end token is written and never read.
            room = min(self._longest - len(prompt), self._longest_reply) + 1
            fitting = [(tokens, share) for tokens, share in sayable if len(tokens) <= room]
            self.counts["lessons" if fitting else "too_long" if sayable else "unsayable"] += 1
            weight = lesson.reward if loss == "weighted" else 1.0
            if fitting and weight:
                exercise, whole = self._exercise(prompt, grammar, merge), sum(share for _, share in fitting)
                for tokens, share in fitting:
                    exercise.replies[tokens] += weight * share / whole
        return self

    def require_some(self) -> None:
        if self.counts and not self.counts["lessons"]:
            raise UsageError(
                f"No lesson can be trained on: {self.counts['too_long']} are longer than {self._longest} "
                f"tokens (max_tokens) or have a reply over {self._longest_reply} (model.max_output_tokens), "
                f"and {self.counts['unsayable']} have a reply that the student's tools do not allow."
            )

    def _exercise(self, prompt: Prompt, grammar: str, merge: bool) -> Exercise:
        key = (tuple(prompt.keys), grammar)
        if not merge or key not in self._found:
            self._found[key] = Exercise(prompt, grammar)
            self.exercises.append(self._found[key])
        return self._found[key]

    def _say(self, reply: Assistant, request: Request, grammar: str) -> Tokens:
        """As the student would write it. Empty if it never could."""
        renderer = self._lexicon.renderer
        forms = ([*renderer.reply(form), renderer.end_token] for form in _forms(reply, request))
        return tuple(next((form for form in forms if self._lexicon.allows(grammar, form)), ()))


def _targets(lesson: Lesson, loss: str) -> list[tuple[Assistant, float]]:
    likely = [(reply, share) for reply, share in lesson.alternatives if share > 0 and loss == "distill"]
    return likely or [(lesson.reply, 1.0)]


def _forms(reply: Assistant, request: Request) -> Iterator[Assistant]:
    """The student writes one call, in one spelling, and has no place for words but its `reasoning`."""
    if not reply.calls:
        yield reply
        return
    call = reply.calls[0]
    if not reply.text:
        yield Assistant(calls=(call,))
    arguments = parse_object(call.arguments.strip() or "{}")
    schema = next((tool.parameters for tool in request.tools if tool.name == call.name), None)
    if arguments is not None and schema is not None:
        ordered = _ordered({"reasoning": reply.text.strip() or None, **arguments}, schema)
        yield Assistant(
            calls=(Call(id="", name=call.name, arguments=json.dumps(ordered, ensure_ascii=False)),)
        )


def _ordered(value: Json, schema: Json) -> Json:
    """With the schema's fields in its order. Any other field but `reasoning` stays, and is refused."""
    match value, schema:
        case dict(given), {"properties": dict(fields)}:
            names = dict.fromkeys([*fields, *(name for name in given if name != "reasoning")])
            return {
                name: _ordered(given[name], fields.get(name)) for name in names if given.get(name) is not None
            }
        case list(given), {"items": items}:
            return [_ordered(item, items) for item in given]
    return value
