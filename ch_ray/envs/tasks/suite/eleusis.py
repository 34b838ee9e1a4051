"""Eleusis: find the dealer's rule by playing cards, then show it on pairs that were never played."""

from collections.abc import Callable, Iterator
from itertools import combinations, product, starmap
from random import Random

from ch_ray.envs.protocol import IllegalActionError
from ch_ray.envs.tasks.task import Seen, Task

RANKS, SUITS = "A23456789TJQK", "CDHS"
DECK = tuple(map("".join, product(RANKS, SUITS)))
QUESTIONS = 12

Rule = Callable[[str, str], bool]
"""Whether the second card may follow the first."""


def _rank(card: str) -> int:
    return RANKS.index(card[0]) + 1


_TRAITS: tuple[Callable[[str], bool], ...] = (
    lambda card: card[1] in "DH",
    lambda card: _rank(card) % 2 == 1,
    lambda card: _rank(card) > 7,
)


def _rules() -> Iterator[Rule]:
    def suited(suits: tuple[str, ...]) -> Rule:
        return lambda last, card: card[1] in suits

    def ranked(bound: int, above: bool) -> Rule:
        return lambda last, card: (_rank(card) > bound) == above

    def linked(before: Callable[[str], bool], after: Callable[[str], bool], same: bool) -> Rule:
        return lambda last, card: (before(last) == after(card)) == same

    yield from map(suited, combinations(SUITS, 2))
    yield from (ranked(bound, above) for bound in (4, 7, 10) for above in (True, False))
    yield from (linked(lambda _: True, _TRAITS[1], same) for same in (True, False))
    yield from starmap(linked, product(_TRAITS, _TRAITS, (True, False)))
    yield lambda last, card: card[1] != last[1]
    yield lambda last, card: abs(_rank(card) - _rank(last)) <= 3
    yield lambda last, card: abs(_rank(card) - _rank(last)) > 3


RULES = tuple(_rules())


class Eleusis(Task):
    goal = "Find the secret rule that says which card may follow which, then pass a test on it."
    guide = (
        f"`PLAY 7H` tries a card after the last accepted one. `TEST` ends the trials and shows {QUESTIONS} "
        "pairs. Then `ANSWER YNNY...` says for each whether its second card may follow its first. "
        "Every answer must be right. Ranks are A (1), 2 to 9, T, J, Q, K (13); suits are C, D, H, S, and D "
        "and H are red. The rule may use the suit, colour, parity or size of either card."
    )
    pattern = f"PLAY [{RANKS}][{SUITS}]|TEST|ANSWER [YN]{{{QUESTIONS}}}"
    budget = 30

    def __init__(self, seed: int) -> None:
        self._dice = Random(f"eleusis {seed}")
        self._rule = self._dice.choice(RULES)
        self._last = self._dice.choice(DECK)
        self._trials: list[tuple[str, str, bool]] = []
        self._questions: list[tuple[str, str]] = []
        self._passed: bool | None = None

    def observe(self) -> Seen:
        trials = [f"{last} then {card}: {'yes' if fits else 'no'}" for last, card, fits in self._trials]
        pairs = ", ".join(map(" ".join, self._questions))
        now = f"ANSWER for: {pairs}" if pairs else f"Last accepted card: {self._last}"
        state = {
            "last_card": self._last,
            "trials": [{"last": last, "card": card, "accepted": fits} for last, card, fits in self._trials],
            "questions": self._questions,
        }
        return Seen("\n".join([*trials, now]), now, state)

    def act(self, action: str) -> str:
        verb, _, rest = action.partition(" ")
        if (verb == "ANSWER") != bool(self._questions):
            raise IllegalActionError("ANSWER the test now." if self._questions else "Ask for the TEST first.")
        if verb == "PLAY":
            self._trials.append((self._last, rest, fits := self._rule(self._last, rest)))
            self._last = rest if fits else self._last
            return f"{rest} is {'accepted' if fits else 'rejected'}."
        if verb == "TEST":
            self._questions = self._held_out()
            return "The test begins."
        right = sum(
            self._rule(*pair) == (said == "Y") for pair, said in zip(self._questions, rest, strict=True)
        )
        self._passed = right == QUESTIONS
        return f"{right} of {QUESTIONS} are right."

    def _held_out(self) -> list[tuple[str, str]]:
        """Both answers occur, so no constant one passes. Each pair could have been tried: under a rule such
        as `the same colour`, play never shows what may follow the other colour."""
        firsts = [self._last]
        for last in firsts:
            firsts += [card for card in DECK if card not in firsts and self._rule(last, card)]
        played = {trial[:2] for trial in self._trials}
        fresh = [pair for pair in product(firsts, DECK) if pair not in played]
        yes = self._dice.randint(4, QUESTIONS - 4)
        pairs = self._dice.sample([pair for pair in fresh if self._rule(*pair)], yes)
        pairs += self._dice.sample([pair for pair in fresh if not self._rule(*pair)], QUESTIONS - yes)
        self._dice.shuffle(pairs)
        return pairs

    def completed(self) -> bool:
        return self._passed is True

    def lost(self) -> bool:
        return self._passed is False
