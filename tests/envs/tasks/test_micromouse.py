from itertools import product

import pytest

from ch_ray.envs.tasks.adapter import adapt
from ch_ray.envs.tasks.suite.micromouse.files import read_maze
from ch_ray.envs.tasks.suite.micromouse.maze import WAYS, generate
from ch_ray.envs.tasks.suite.micromouse.task import Micromouse
from ch_ray.errors import UsageError
from tests.playing import call, scripted, together

DRAWING = """\
o---o---o---o
|         G |
o   o---o   o
| S |       |
o---o---o---o
"""
MAZE = read_maze(DRAWING.encode(), "a.txt")


def walls(maze, x, y):
    """North, east, south and west of a cell that is counted from the bottom left."""
    return [int(way not in maze.exits((x, maze.height - 1 - y))) for way in WAYS]


@pytest.mark.parametrize("seed", range(8))
def test_a_generated_maze_keeps_the_contests_rules(seed):
    maze = generate(seed)
    assert maze != generate(seed + 1)
    assert [*maze.exits(maze.start)] == ["north"]
    assert sum(there not in maze.goals for goal in maze.goals for there in maze.exits(goal).values()) == 1
    assert len(maze.gaps) > 16 * 16, "it has loops"
    bare = [
        (x, y)
        for x, y in product(range(15), repeat=2)
        if {"east", "south"} <= maze.exits((x, y)).keys()
        and {"west", "north"} <= maze.exits((x + 1, y + 1)).keys()
    ]
    assert bare == [(7, 7)]


def test_a_slow_run_scores_in_part_and_a_fast_one_completes():
    game = adapt("micromouse", lambda: Micromouse(0, MAZE))
    for action in ("east", "north", "south", "north", "east", "east"):
        game.act(action)
    assert (game.score(), game.is_over()) == (60, False)
    assert game.observe().brief.endswith("Run again.\nAt (0, 1). Open: north. Goal: (2, 0)")
    assert game.observe().state["grid"][3] == "#.#.?.?"
    for action in ("north", "restart", "north", "east", "east"):
        game.act(action)
    assert (game.score(), game.met()) == (100, ("completion",))


@pytest.mark.parametrize(
    "saved",
    [
        DRAWING.replace("\n", "\r\n").encode("utf-8-sig"),
        DRAWING.replace("\n", "\r\r\n").encode(),
        DRAWING.replace("\n", "\r").encode(),
        DRAWING.encode("utf-16"),
        DRAWING.strip().lower().encode(),
        DRAWING.replace("\n", " \t\n").encode(),
        DRAWING.replace("|       ", "|\t", 1).encode(),
        DRAWING.replace(" ", "\xa0").encode(),
        DRAWING.replace("o", "+").encode(),
        f"Final de México\n--------\n\n{DRAWING}\n-- drawn in 1988\n\x1a".encode("cp1252"),
        "".join(f"    {line}\n" for line in DRAWING.splitlines()).encode(),
        b".-.-.-.\n|    G|\n. .-. .\n|S|   |\n.-.-.-.",
    ],
)
def test_a_drawing_reads_however_it_was_saved(saved):
    assert read_maze(saved, "a.txt") == MAZE
    assert (MAZE.width, MAZE.height, MAZE.start, MAZE.goals, MAZE.shortest()) == (3, 2, (0, 1), ((2, 0),), 3)


def test_the_numeric_and_binary_formats_read():
    maze, cells = generate(0), [*product(range(16), repeat=2)]
    numbers = "".join(f"{x} {y} {' '.join(map(str, walls(maze, x, y)))}\r\n" for x, y in cells)
    binary = bytes(sum(wall << bit for bit, wall in enumerate(walls(maze, *cell))) for cell in cells)
    assert read_maze(numbers.encode("utf-8-sig"), "a.num") == read_maze(binary, "a.maz") == maze


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("hello", "is not a maze"),
        (DRAWING[:-20], "cut short"),
        (DRAWING.replace("| S |", "| S  |"), "out of line with its top wall at line 4"),
        (DRAWING.replace("o   o---o   o", "o---o---o   o"), "no route"),
        (DRAWING.replace("|    ", "| S  ", 1), "2 starts"),
        ("o---o\n|   |\no---o", "starts in its goal"),
        ("o" + "-o" * 65, "over the limit of 64"),
        ("0 0 1 1 1 1\n999999999 3 1 1 1 1", "over the limit of 64"),
        ("0 0 1 1 1 1\n1 1 1 1 1 1", "only 2 of its 2 by 2 cells"),
        ("o-" * 200_000, "over the limit of 256 KB"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_fault(text, words):
    with pytest.raises(UsageError, match=f"maze=a.txt .*{words}"):
        read_maze(text.encode(), "a.txt")


def test_a_run_keeps_its_maze(play, ch, tmp_path):
    (file := tmp_path / "mine.txt").write_text(DRAWING)
    script = scripted(call("act", action="north"), together(*[call("act", action="east")] * 2))
    play(script, "task=micromouse", f"maze={file}", "limits.steps=1", out="a")
    assert "maze= is for task=micromouse" in ch("run", "task=nim", f"maze={file}", f"out={tmp_path}/b")[2]
    file.unlink()
    run = play(script, "task=micromouse", f"maze={file}", out="a")
    assert (run.status.completed, run.status.score, run.status.presses) == (True, 100, 3)
    assert ch("replay", run.path)[0] == 0
