"""Puzzles in which all is in view."""

import threading
from contextlib import suppress
from itertools import count, product
from random import Random
from string import ascii_uppercase

from textarena.envs.Set.env import _has_set

from ch_ray.envs.protocol import IllegalActionError
from ch_ray.envs.tasks.suite.arena.game import Game
from ch_ray.envs.tasks.suite.shapes import different, table
from ch_ray.envs.tasks.task import Seen


class Sudoku(Game):
    game = "Sudoku-v0"
    goal = "Fill the Sudoku so that each row, column and 3 by 3 box has every digit from 1 to 9."
    guide = "`2 5 7` writes a 7 in row 2, column 5, counted from 1. A dot is empty. A wrong digit is refused."
    pattern = "[1-9] [1-9] [1-9]"
    budget = 24

    def observe(self) -> Seen:
        board, cells = self._state["board"], [*product(range(9), range(9))]
        names = {(r, c): f"{r + 1} {c + 1}" for r, c in cells}
        units = [(r, c + 9, r // 3 * 3 + c // 3 + 18) for r, c in cells]
        state = {
            "board": board,
            "box": [3, 3],
            "variables": {names[r, c]: [board[r][c]] if board[r][c] else [*range(1, 10)] for r, c in cells},
            "constraints": different(
                [names[cell] for cell, its in zip(cells, units, strict=True) if unit in its]
                for unit in range(27)
            ),
            "assign": "{name} {value}",
        }
        return Seen(table(board), table(board, ""), state)

    def score(self) -> float:
        return float(100 * self._env._get_percentage_completion())


class Cryptarithm(Game):
    game = "Cryptarithm-v0"
    goal = "Give each letter a different digit, so that the sum is right. No number begins with 0."
    guide = "`A 5` gives A the digit 5, or changes its digit. Once every letter has one, the sum is checked."
    pattern = "[A-Z] [0-9]"
    budget = 16

    def __init__(self, seed: int) -> None:
        # TextArena has one equation for every seed.
        dice = Random(seed)
        first, second = dice.randint(1000, 9999), dice.randint(1000, 9999)
        cipher = str.maketrans("0123456789", "".join(dice.sample(ascii_uppercase, 10)))
        self._words = [str(number).translate(cipher) for number in (first, second, first + second)]
        self._equation = "{} + {} = {}".format(*self._words)
        super().__init__(seed, equation=self._equation)

    def observe(self) -> Seen:
        chosen, weights = self._env.mapping, dict.fromkeys(sorted("".join(self._words)), 0)
        for word, sign in zip(self._words, (1, 1, -1), strict=True):
            for place, letter in enumerate(reversed(word)):
                weights[letter] += sign * 10**place
        leading = [word[0] for word in self._words]
        total = {"kind": "sum", "of": [*weights], "weights": [*weights.values()], "total": 0}
        state = {
            "question": self._equation,
            "variables": {
                letter: [chosen[letter]] if letter in chosen else [*range(letter in leading, 10)]
                for letter in weights
            },
            "constraints": [*different([weights]), total],
            "assign": "{name} {value}",
        }
        letters = " ".join(f"{letter}={chosen.get(letter, '?')}" for letter in weights)
        return Seen(f"{self._equation}\n{letters}", state=state)


class Sokoban(Game):
    game = "Sokoban-v0"
    goal = "Push both boxes onto the targets."
    guide = (
        "You are @, or + on a target. $ is a box, * a box on a target, o a target and # a wall. "
        "Walk into a box to push it. You cannot pull one, or push two."
    )
    actions = ("up", "down", "left", "right")
    budget = 40
    _generating = threading.Lock()

    def __init__(self, seed: int) -> None:
        # TextArena's generator keeps its search in global variables.
        with self._generating:
            super().__init__(seed, num_boxes=2, max_turns=self.budget)

    def observe(self) -> Seen:
        board = [
            "".join(
                "+" if (now, ground) == (5, 2) else "#.o*$@"[now] for now, ground in zip(*rows, strict=True)
            )
            for rows in zip(self._env.room_state, self._env.room_fixed, strict=True)
        ]
        return Seen("\n".join(board), "\n".join(board), {"board": board})

    def score(self) -> float:
        return float(100 * self._env._get_percentage_completion())


class LightsOut(Game):
    game = "LightsOut-v0"
    goal = "Turn every light off."
    guide = (
        "`2 3` presses row 2, column 3, counted from 0. That switches the light there, and those above, "
        "below, left and right of it. 1 is on, and a dot is off."
    )
    pattern = "[0-4] [0-4]"
    budget = 20

    def __init__(self, seed: int) -> None:
        for attempt in count():
            # Its scrambling can undo itself, and it then divides by zero.
            with suppress(ZeroDivisionError):
                super().__init__(seed + (attempt << 32))
                return

    def observe(self) -> Seen:
        board = [[*map(int, row)] for row in self._state["grid"]]
        return Seen(table(board), table(board, ""), {"board": board})


class RushHour(Game):
    game = "RushHour-v0"
    goal = "Bring car X to the right edge."
    guide = (
        "A car is a run of one letter, and slides along its length. `A+` moves A one cell right or down, "
        "and `A-` one cell left or up. A dot is free."
    )
    actions = tuple(car + way for car in "XABCDFGHIJ" for way in "+-")
    budget = 30

    def observe(self) -> Seen:
        text, cars = table(self._env._occupied(), ""), self._state["vehicles"]
        legal = [
            name + way
            for (name, car), way in product(cars.items(), "+-")
            if self._env._can_move(cars, car, way == "+")
        ]
        return Seen(text, text, {"board": text.split(), "legal_actions": legal})


class Set(Game):
    game = "Set-v0"
    goal = "Find five sets: three cards whose number, colour, fill and shape each all match or all differ."
    guide = (
        "Name three cards by their places, such as `1 5 12`. A set is taken away, and new cards are dealt."
    )
    pattern = "([1-9]|1[0-9]|2[01])( ([1-9]|1[0-9]|2[01])){2}"
    budget = 8

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._deal()

    def _deal(self) -> None:
        """TextArena adds cards to a table without a set only at the next move."""
        while not _has_set(self._state["board"]):
            with suppress(IllegalActionError):
                self._send("")

    def observe(self) -> Seen:
        cards = self._state["board"]
        text = "\n".join(f"{place}: {' '.join(card)}" for place, card in enumerate(cards, 1))
        return Seen(f"{text}\nSets found: {self._state['score']}", text, {"cards": cards})

    def act(self, action: str) -> str:
        if len(set(places := action.split())) < 3:
            # TextArena would take one card, named three times, for a set.
            raise IllegalActionError("Name three different cards.")
        before = self._state["score"]
        self._send(",".join(places))
        self._deal()
        return "That is a set." if self._state["score"] > before else "That is not a set."

    def completed(self) -> bool:
        return bool(self._state["score"] == 5)

    def score(self) -> float:
        return float(20 * self._state["score"])


class MergeTiles(Game):
    game = "2048-v0-mega-easy"
    goal = "Make a tile of 64."
    guide = (
        "A move slides every tile that way, and two equal tiles that meet become their sum. "
        "Then a 2 or a 4 appears. A move must change the board."
    )
    actions = ("up", "down", "left", "right")
    budget = 40

    def observe(self) -> Seen:
        board = self._state["board"]
        return Seen(table(board), table(board), {"board": board})
