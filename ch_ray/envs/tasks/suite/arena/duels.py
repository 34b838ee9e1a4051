"""Games against an opponent, whose play the seed fixes. The player moves first, and can win."""

from functools import reduce
from operator import xor
from random import Random

from ch_ray.envs.tasks.suite.arena.game import Game
from ch_ray.envs.tasks.suite.shapes import table
from ch_ray.envs.tasks.task import Seen


class Duel(Game):
    players = 2

    def _legal(self) -> list[str]:
        raise NotImplementedError

    def _good(self) -> list[str]:
        """The moves that the opponent chooses among, if there are any."""
        raise NotImplementedError

    def act(self, action: str) -> str | None:
        self._send(action)
        if self._reward is not None:
            return "It is a draw." if self._reward == 0 else None
        self._send(reply := self._dice.choice(self._good() or self._legal()))
        return f"Your opponent played {reply}.{' It is a draw.' * (self._reward == 0)}"

    def score(self) -> float:
        return 0.0 if self._reward is None else 50.0 * (self._reward + 1)


class _InARow(Duel):
    """The opponent wins if it can, or else blocks, or else plays at random."""

    marks: str
    """The player's, then the opponent's."""

    def _wins(self, move: int, mark: str) -> bool:
        raise NotImplementedError

    def _good(self) -> list[str]:
        wins, blocks = (
            [move for move in self._legal() if self._wins(int(move), mark)] for mark in self.marks[::-1]
        )
        return wins or blocks

    def observe(self) -> Seen:
        text = table(self._state["board"], "")
        return Seen(
            text, text, {"board": text.split(), "mark": self.marks[0], "legal_actions": self._legal()}
        )


class TicTacToe(_InARow):
    game = "TicTacToe-v0"
    goal = "Get three O in a line before your opponent gets three X."
    guide = "Name a free cell. They are numbered 0 to 8, row by row from the top left. A dot is free."
    actions = tuple("012345678")
    budget = 8
    marks = "OX"

    def _legal(self) -> list[str]:
        return [str(cell) for cell in range(9) if not self._state["board"][cell // 3][cell % 3]]

    def _wins(self, move: int, mark: str) -> bool:
        row = self._state["board"][move // 3]
        row[move % 3] = mark
        won, row[move % 3] = self._env._check_winner(), ""
        return bool(won)


class ConnectFour(_InARow):
    """The opponent also keeps three from being lined up with both ends open on the bottom row."""

    game = "ConnectFour-v0"
    goal = "Get four X in a line, in any direction, before your opponent gets four O."
    guide = "Name a column, from 0 on the left to 6. Your disc falls to its lowest free cell. A dot is free."
    actions = tuple("0123456")
    budget = 24
    marks = "XO"

    def _legal(self) -> list[str]:
        return [str(column) for column, top in enumerate(self._state["board"][0]) if top == "."]

    def _wins(self, move: int, mark: str) -> bool:
        row = self._state["board"][depth := self._env._get_available_row(move)]
        row[move] = mark
        won, row[move] = self._env._check_win(depth, move), "."
        return bool(won)

    def _good(self) -> list[str]:
        bottom = "".join(self._state["board"][-1])
        traps = [at for at in range(3) if bottom[at : at + 5] in ("..XX.", ".X.X.", ".XX..")]
        return super()._good() or [str(bottom.index(".", at + 1)) for at in traps]


class Nim(Duel):
    """The opponent makes no mistakes."""

    game = "Nim-v0"
    goal = "Take the last stone."
    guide = "You and your opponent take turns. `1 3` takes 3 stones from pile 1. The piles are 0, 1 and 2."
    pattern = "[0-2] [1-7]"
    budget = 12

    def __init__(self, seed: int) -> None:
        dice, piles = Random(seed), [0]
        while not reduce(xor, piles):
            piles = dice.sample(range(2, 8), 3)
        super().__init__(seed, piles=piles)

    def _legal(self) -> list[str]:
        return [f"{pile} {n}" for pile, size in enumerate(self._state["piles"]) for n in range(1, size + 1)]

    def _good(self) -> list[str]:
        odd = reduce(xor, piles := self._state["piles"])
        return [f"{pile} {size - (size ^ odd)}" for pile, size in enumerate(piles) if size ^ odd < size]

    def observe(self) -> Seen:
        piles = self._state["piles"]
        text = ", ".join(f"pile {pile} has {size}" for pile, size in enumerate(piles))
        return Seen(text, state={"piles": piles, "legal_actions": self._legal()})
