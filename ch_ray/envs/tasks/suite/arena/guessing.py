"""Games in which something is hidden, and each action is a test of it."""

from itertools import permutations
from typing import Any

from ch_ray.envs.protocol import IllegalActionError
from ch_ray.envs.tasks.suite.arena.game import Game
from ch_ray.envs.tasks.task import Seen


class Mastermind(Game):
    game = "Mastermind-v0"
    goal = "Find the secret code: four different digits from 1 to 6."
    guide = (
        "Guess a code, such as `1 2 3 4`. You get a black peg for each digit in its right place, and a "
        "white one for each that belongs in another place. No guess may be made twice."
    )
    pattern = "[1-6] [1-6] [1-6] [1-6]"
    budget = 8

    def _probes(self) -> list[dict[str, Any]]:
        return [
            {"guess": " ".join(map(str, each["guess"])), "result": [each["black"], each["white"]]}
            for each in self._state["history"]
        ]

    def observe(self) -> Seen:
        probes = self._probes()
        lines = ["{}: {} black, {} white".format(each["guess"], *each["result"]) for each in probes]
        codes = [*map(" ".join, permutations("123456", 4))]
        state = {"candidates": codes, "scoring": "pegs", "probes": probes}
        return Seen("\n".join(lines) or "No guesses yet.", f"Guesses so far: {len(probes)}", state)

    def act(self, action: str) -> str:
        self._send(action)
        return "{} black, {} white.".format(*self._probes()[-1]["result"])


class GuessTheNumber(Game):
    game = "GuessTheNumber-v0-hardcore"
    goal = "Find the secret number from 1 to 50."
    guide = "Guess a number, such as `25`. You are told whether the secret is higher or lower."
    pattern = "[1-9]|[1-4][0-9]|50"
    budget = 6

    def observe(self) -> Seen:
        history = self._state["guess_history"]
        text = ", ".join(f"{hint} than {guess}" for guess, hint in history)
        probes = [{"guess": str(guess), "result": hint} for guess, hint in history]
        state = {"candidates": [*map(str, range(1, 51))], "scoring": "order", "probes": probes}
        return Seen(f"The secret is {text}." if text else "No guesses yet.", state=state)

    def act(self, action: str) -> str:
        self._send(action)
        return "Right." if self.completed() else f"{self._state['guess_history'][-1][1].capitalize()}."


class Minesweeper(Game):
    game = "Minesweeper-v0"
    goal = "Open every cell of the 6 by 6 field but its 5 mines."
    guide = (
        "`2 3` opens row 2, column 3, counted from 0. An open cell shows how many of its eight neighbours "
        "are mines; ? is closed. The first cell is safe. Opening a mine loses."
    )
    pattern = "[0-5] [0-5]"
    budget = 31

    def __init__(self, seed: int) -> None:
        super().__init__(seed, rows=6, cols=6, num_mines=5)
        self._exploded = False

    def observe(self) -> Seen:
        board = [
            [count if shown else None for count, shown in zip(*rows, strict=True)]
            for rows in zip(self._env.grid, self._env.revealed, strict=True)
        ]
        closed = [f"{r} {c}" for r, row in enumerate(board) for c, count in enumerate(row) if count is None]
        text = "\n".join("".join("?" if count is None else str(count) for count in row) for row in board)
        return Seen(text, text, {"board": board, "mines": 5, "legal_actions": closed})

    def act(self, action: str) -> str | None:
        try:
            return super().act(action)
        except IllegalActionError as error:
            # To TextArena a mine is an invalid move, which could be used to look for them.
            if "mine" not in str(error):
                raise
            self._exploded = True
            return str(error)

    def lost(self) -> bool:
        return self._exploded


class Bandit(Game):
    game = "Bandit-v0"
    goal = "Find the button that pays most often."
    guide = (
        "Each button pays 1 or 0, at odds of its own. Press buttons 30 times to try them. "
        "The button that you name after that is your answer."
    )
    actions = ("red", "blue", "green", "yellow", "purple")
    budget = 36

    def __init__(self, seed: int) -> None:
        super().__init__(seed, p_gap=0.4, num_turns=30)
        self._answer: str | None = None

    def observe(self) -> Seen:
        paid = {button: [*map(int, payouts)] for button, payouts in self._state["history"].items()}
        left = 30 - sum(map(len, paid.values()))
        tally = ", ".join(f"{button} paid {sum(each)} of {len(each)}" for button, each in paid.items())
        ask = f"Trials left: {left}" if left else "Now name the best button."
        return Seen(f"{tally}\n{ask}", state={"payouts": paid, "trials_left": left})

    def act(self, action: str) -> str:
        self._send(action)
        if self._reward is None:
            return f"It paid {self._state['history'][action][-1]:g}."
        self._answer = action
        return f"Your answer is {action}."

    def completed(self) -> bool:
        # TextArena's own check never passes: it compares the button with the table of odds.
        odds = self._state["ground_truth"]
        return bool(self._answer == max(odds, key=odds.get))
