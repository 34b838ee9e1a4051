import io
import os
import shutil
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image

from ch_ray.envs.catalog import open_environment
from ch_ray.envs.settings import EnvSettings
from ch_ray.envs.tasks.arc.game import PYTHON
from ch_ray.errors import UsageError
from tests.playing import call, scripted

HOP = Path(__file__).with_name("own") / "environment_files/hop1"
needs_arcengine = pytest.mark.skipif(
    not (find_spec("arcengine") or os.environ.get(PYTHON)),
    reason=f"pip install arcengine in a Python 3.12 or later, and set {PYTHON} to that Python",
)


def opened(folder=HOP, seed=0):
    return closing(open_environment(EnvSettings(task=f"arc:{folder}", seed=seed)).environment)


@needs_arcengine
def test_a_downloaded_game_is_won_and_scored_as_arc_scores_it(play, ch):
    actions = ["ACTION1", "ACTION3", "ACTION4", "RESET", "ACTION4", "ACTION4", "ACTION6 28 4"]
    run = play(
        scripted(*(call("act", action=each) for each in actions)), f"task=arc:{HOP}", "harness=minimal"
    )
    assert "takes only RESET, ACTION3, ACTION4, ACTION6" in run.outcome(1).text
    assert "Only RESET goes on" in run.outcome(3).text
    # The first level took twice its baseline; the second beat its own, and weighs double.
    assert (run.status.completed, run.status.score) == (True, round((25 + 2 * 115) / 3, 2))
    assert run.ledger.starts[0].spec.budget == 25
    assert ch("replay", run.path)[0] == 0


@needs_arcengine
def test_a_seed_fixes_the_game_and_a_snapshot_restores_it():
    with opened() as game, opened() as twin, opened(HOP / "v1", seed=1) as other:
        assert game.observe().text == twin.observe().text != other.observe().text
        assert Image.open(io.BytesIO(game.observe().frame)).convert("RGB").getpixel((0, 0)) == (30, 147, 255)
        for action in ("ACTION4", "ACTION4", "junk"):
            game.act(action)
        twin.restore(game.snapshot())
        assert (twin.observe(), twin.met(), twin.score()) == (game.observe(), (), 33.33)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (shutil.rmtree, "there is no such folder"),
        (lambda game: shutil.copytree(game / "v1", game / "v2"), "it holds 2. Give one such as .*hop1/v1"),
        (lambda game: (game / "v1/hop1.py").unlink(), "lacks the game's code, hop1.py"),
        (lambda game: (game / "v1/metadata.json").write_text("{}"), "game_id is missing"),
    ],
)
def test_a_folder_that_is_not_one_game_is_refused(tmp_path, spoil, cause):
    spoil(game := shutil.copytree(HOP, tmp_path / "hop1"))
    with pytest.raises(UsageError, match=cause):
        opened(game)
