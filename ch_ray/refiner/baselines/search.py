"""Asks the `gepa` package which prompt to play next.

`gepa.optimize` drives its own loop, and a run must survive a kill. So at each round it is run from its start
on the rollouts so far, which costs no call, until it needs something that has not happened yet.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch

_PART = "playbook"


class Tried(NamedTuple):
    prompt: str
    score: float
    """From 0 to 1."""


class Play(NamedTuple):
    prompt: str
    final: bool = False
    """The search is over, and this is its best."""


class Study(NamedTuple):
    """GEPA wants to read these rollouts. Ask again with their `records`."""

    rollouts: tuple[int, ...]
    parent: str


class Reflect(NamedTuple):
    """GEPA wants the model's answer. Ask again with it."""

    question: str


class _Need(BaseException):
    """Not an `Exception`, some of which GEPA catches and carries on from."""


def advance(
    tried: Sequence[Tried],
    *,
    batch: int,
    seed: int,
    final: bool,
    template: str | None = None,
    records: Sequence[Mapping[str, str]] | None = None,
    answer: str | None = None,
) -> Play | Study | Reflect:
    """`final` asks for the best prompt that has been validated, and no more rollouts."""
    past = _Past(tried, records, answer)
    options: dict[str, Any] = {
        "seed_candidate": {_PART: tried[0].prompt},
        "trainset": [*range(batch)],
        "adapter": past,
        "reflection_lm": past.reflect,
        "reflection_minibatch_size": batch,
        "reflection_prompt_template": template,
        "skip_perfect_score": False,
        "logger": past,
        "seed": seed,
    }
    try:
        result = optimize(**options, stop_callbacks=past.halts)
    except _Need as need:
        if not final:
            return Play(*need.args) if isinstance(need.args[0], str) else need.args[0]
        if not past.iterations:
            return Play(tried[0].prompt, final=True)
        # Again, but only as far as the last iteration that it finished.
        whole = _Past(tried, None, None, most=past.iterations)
        options |= {"adapter": whole, "reflection_lm": whole.reflect}
        result = optimize(**options, stop_callbacks=whole.halts)
    return Play(result.candidates[result.best_idx][_PART], final=True)


class _Past:
    """GEPA's adapter, its reflection model, its stop condition and its log."""

    propose_new_texts = None

    def __init__(
        self,
        tried: Sequence[Tried],
        records: Sequence[Mapping[str, str]] | None,
        answer: str | None,
        most: int | None = None,
    ) -> None:
        self._tried, self._records, self._answer, self._most = tried, records, answer, most
        self._read = 0
        self.iterations = 0
        """How many it has come to the start of."""

    def halts(self, gepa_state: object) -> bool:
        self.iterations += 1
        return self.iterations == self._most

    def evaluate(
        self, batch: list[int], candidate: dict[str, str], capture_traces: bool = False
    ) -> EvaluationBatch[int, int]:
        numbers = [*range(self._read, self._read + len(batch))]
        if numbers[-1] >= len(self._tried):
            raise _Need(candidate[_PART])
        self._read += len(batch)
        return EvaluationBatch(numbers, [self._tried[each].score for each in numbers], numbers)

    def make_reflective_dataset(
        self,
        candidate: dict[str, str],
        eval_batch: EvaluationBatch[int, int],
        components_to_update: list[str],
    ) -> Mapping[str, Sequence[Mapping[str, str]]]:
        if self._read == len(self._tried) and self._records is None:
            raise _Need(Study(tuple(eval_batch.outputs), candidate[_PART]))
        return {_PART: self._records or [{"Feedback": "It is not read again."}]}

    def reflect(self, question: object) -> str:
        """What an earlier reflection wrote is the prompt of the rollout that followed it."""
        if self._read < len(self._tried):
            return f"```\n{self._tried[self._read].prompt}\n```"
        if self._answer is None:
            raise _Need(Reflect(str(question)))
        return self._answer

    def log(self, message: str) -> None:
        """The journal is the log."""
