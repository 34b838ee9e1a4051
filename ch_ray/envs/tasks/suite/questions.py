"""Questions of Reasoning Gym. Some of its scorers evaluate an answer as Python: none of those is used."""

import json
import re
from itertools import count
from random import Random
from typing import Any, ClassVar

import reasoning_gym
from reasoning_gym.algorithmic.jugs import verify_solution
from reasoning_gym.cognition.color_cube_rotation import Color

from ch_ray.envs.tasks.suite.dice import isolate, lending
from ch_ray.envs.tasks.suite.shapes import different, table
from ch_ray.envs.tasks.task import Seen, Task

isolate("reasoning_gym.induction.list_functions.generators")


class Question(Task):
    """The first answer that has the right form is the only one. Partial credit is not counted."""

    dataset: ClassVar[str]
    options: ClassVar[dict[str, Any]] = {}
    budget = 3

    def __init__(self, seed: int) -> None:
        for attempt in count():
            number = seed + (attempt << 32)
            with lending(Random(number)):
                self._dataset = reasoning_gym.create_dataset(
                    self.dataset, seed=number, size=1, **self.options
                )
                self._entry = self._dataset[0]
            self._facts = self._entry["metadata"]
            if not self._is_trivial():
                break
        self._right: bool | None = None

    def _is_trivial(self) -> bool:
        return False

    def _question(self) -> str:
        return str(self._entry["question"]).strip()

    def _data(self) -> dict[str, Any]:
        """What the question says, as JSON."""
        return {}

    def _spelt(self, action: str) -> str:
        """The answer as the scorer wants it."""
        return action

    def observe(self) -> Seen:
        question = self._question()
        return Seen(question, question, {"question": question, **self._data()})

    def act(self, action: str) -> str:
        self._right = self._dataset.score_answer(self._spelt(action), self._entry) == 1
        return "Right." if self._right else "Wrong."

    def completed(self) -> bool:
        return self._right is True

    def lost(self) -> bool:
        return self._right is False


class _Examples(Question):
    """A rule is shown by examples."""

    def _question(self) -> str:
        data = self._data()
        pairs = [*((each["input"], each["output"]) for each in data["examples"]), (data["input"], "?")]
        return "\n".join(" ".join(map(str, (*given, "->", *made))) for given, made in pairs)


class Arc1d(_Examples):
    dataset, options = "arc_1d", {"min_size": 10, "max_size": 12}
    goal = "Find the rule that turns each row into the next, and apply it to the last row."
    guide = "Answer with the digits of the missing row, such as `0 0 3 3 0 0 0 0 0 0`. You have one answer."
    pattern = "[0-9]( [0-9]){9,11}"

    def _is_trivial(self) -> bool:
        return bool(self._facts["test_example"]["input"] == self._facts["test_example"]["output"])

    def _data(self) -> dict[str, Any]:
        return {"examples": self._facts["train_examples"], "input": self._facts["test_example"]["input"]}


class ListFunctions(_Examples):
    dataset = "list_functions"
    goal = "Find the rule that turns each list into the next, and apply it to the last list."
    guide = "Answer with the numbers of the missing list, such as `4 12 7`. You have one answer."
    pattern = "-?[0-9]{1,9}( -?[0-9]{1,9}){0,19}"

    def _is_trivial(self) -> bool:
        return not re.fullmatch(self.pattern, " ".join(re.findall(r"-?\d+", self._entry["answer"])))

    def _data(self) -> dict[str, Any]:
        *lists, last = map(json.loads, re.findall(r"\[.*\]", self._entry["question"]))
        pairs = zip(lists[::2], lists[1::2], strict=True)
        return {"examples": [{"input": given, "output": made} for given, made in pairs], "input": last}

    def _spelt(self, action: str) -> str:
        return str([*map(int, action.split())])


class NumberSequence(Question):
    dataset, options = "number_sequence", {"min_terms": 6}
    goal = "Give the next number of the sequence."
    guide = "Answer with a whole number, such as `-12`. You have one answer."
    pattern = "0|-?[1-9][0-9]{0,8}"

    def _is_trivial(self) -> bool:
        *given, answer = self._facts["sequence"]
        return answer in given or not re.fullmatch(self.pattern, str(answer))

    def _data(self) -> dict[str, Any]:
        return {"sequence": self._facts["sequence"][:-1]}


class KnightsKnaves(Question):
    dataset, options = "knights_knaves", {"n_people": 4, "depth_constraint": 2}
    goal = "Work out who tells the truth and who lies."
    guide = (
        "Answer with a letter for each of the four, in the order in which you meet them: T for one who "
        "tells the truth, and L for one who lies, such as `TLLT`. You have one answer."
    )
    pattern = "[TL]{4}"

    def _question(self) -> str:
        return super()._question().partition(" (Format your answer")[0]

    def _spelt(self, action: str) -> str:
        terms = self._facts["knight_knave_terms"]
        roles = (terms["a_knight" if letter == "T" else "a_knave"] for letter in action)
        return ", ".join(f"{name} is {role}" for name, role in zip(self._facts["names"], roles, strict=True))


class Zebra(Question):
    dataset = "zebra_puzzles"
    goal = "Work out from the clues who lives in the house that is asked for."
    guide = "Answer with the name alone, such as `alice`. You have one answer."
    pattern = "[a-z]{3,8}"


class CubeRotation(Question):
    dataset, options = "color_cube_rotation", {"min_rotations": 2, "max_rotations": 4}
    goal = "Follow a cube as it is turned, and say which colour ends on a side."
    guide = "Answer with the colour. You have one answer."
    actions = tuple(colour.value for colour in Color)


class LargestIsland(Question):
    dataset, options = (
        "largest_island",
        {"min_num_islands": 3, "min_island_size": 3, "max_rows": 8, "max_cols": 8},
    )
    goal = "Count the cells of the largest island."
    guide = "1 is land and a dot is water. Cells that share a side are one island. You have one answer."
    pattern = "[1-9][0-9]?"

    def _question(self) -> str:
        return table(self._facts["grid"], "")

    def _data(self) -> dict[str, Any]:
        return {"board": self._facts["grid"]}


class GraphColouring(Question):
    dataset, options = "graph_color", {"edge_probability": 0.35}
    goal = "Colour the nodes a to j with 1, 2 and 3, so that no edge joins two of one colour."
    guide = (
        "Answer with the ten colours, in the order of the nodes, such as `1231231231`. You have one answer."
    )
    pattern = "[1-3]{10}"
    _NODES = "abcdefghij"

    def _edges(self) -> list[str]:
        return [self._NODES[one] + self._NODES[other] for one, other in self._facts["puzzle"]["edges"]]

    def _question(self) -> str:
        return f"Edges: {', '.join(map('-'.join, self._edges()))}"

    def _data(self) -> dict[str, Any]:
        return {
            "variables": {node: [1, 2, 3] for node in self._NODES},
            "constraints": different(self._edges()),
            "answer": "".join(f"{{{node}}}" for node in self._NODES),
        }

    def _spelt(self, action: str) -> str:
        return json.dumps(dict(enumerate(map(int, action))))


class Futoshiki(Question):
    dataset, options = "futoshiki", {"max_board_size": 4, "min_difficulty": 1, "max_difficulty": 2}
    goal = "Fill the square so that each row and column has 1 to 4, and every inequality holds."
    guide = (
        "Answer with all four rows, such as `1234 2341 3412 4123`. You have one answer. "
        "A dot is empty, and r1c2 is row 1, column 2."
    )
    pattern = "[1-4]{4}( [1-4]{4}){3}"

    def _less(self) -> list[list[str]]:
        return [
            [f"r{r1 + 1}c{c1 + 1}", f"r{r2 + 1}c{c2 + 1}"][:: 1 if sign == "<" else -1]
            for r1, c1, r2, c2, sign in self._facts["constraints"]
        ]

    def _question(self) -> str:
        return f"{table(self._facts['puzzle'], '')}\n{', '.join(map(' < '.join, self._less()))}".strip()

    def _data(self) -> dict[str, Any]:
        board, names = self._facts["puzzle"], [[f"r{r}c{c}" for c in "1234"] for r in "1234"]
        cells = (cell for rows in zip(names, board, strict=True) for cell in zip(*rows, strict=True))
        order = [{"kind": "less", "of": pair} for pair in self._less()]
        return {
            "board": board,
            "variables": {name: [digit] if digit else [1, 2, 3, 4] for name, digit in cells},
            "constraints": [*different([*names, *zip(*names, strict=True)]), *order],
            "answer": " ".join("".join(f"{{{name}}}" for name in row) for row in names),
        }

    def _spelt(self, action: str) -> str:
        digits = iter(action.replace(" ", ""))
        return re.sub(r"\d", lambda _: next(digits), self._entry["answer"])


class QuantumLock(Question):
    dataset = "quantum_lock"
    goal = "Reach the target number with the fewest presses."
    guide = (
        "Answer with all the presses, such as `ABBC`. A button works only under the light that it names, "
        "and then switches the light between red and green. You have one answer."
    )
    pattern = "[ABC]{1,12}"

    def _is_trivial(self) -> bool:
        return len(set(self._facts["solution_path"])) < 2

    def _question(self) -> str:
        return "".join(super()._question().partition("Start:")[1:])

    def _data(self) -> dict[str, Any]:
        return {
            key: self._facts[key] for key in ("buttons", "initial_value", "initial_state", "target_value")
        }


class Jugs(Task):
    """Reasoning Gym asks for all the moves at once. Here they are made one at a time, under its rules."""

    goal = "Get the target amount of water into any one jug."
    guide = "`fill A` fills jug A, `empty A` empties it, and `pour A->B` pours until A is empty or B is full."
    actions = (
        *(f"{verb} {jug}" for verb in ("fill", "empty") for jug in "ABC"),
        *(f"pour {one}->{other}" for one in "ABC" for other in "ABC" if one != other),
    )
    budget = 20

    def __init__(self, seed: int) -> None:
        entry = reasoning_gym.create_dataset("jugs", seed=seed, size=1, difficulty=6)[0]
        self._puzzle = entry["metadata"]["puzzle"]
        self._moves: list[str] = []

    def observe(self) -> Seen:
        sizes, target = self._puzzle["jug_capacities"], self._puzzle["target"]
        amounts = verify_solution(self._puzzle, self._moves)[1][-1]
        jugs = ", ".join(map("{} holds {} of {}".format, "ABC", amounts, sizes))
        return Seen(f"{jugs}. Target: {target}", state={"amounts": amounts, "sizes": sizes, "target": target})

    def act(self, action: str) -> None:
        self._moves.append(action)

    def completed(self) -> bool:
        return bool(verify_solution(self._puzzle, self._moves)[0])
