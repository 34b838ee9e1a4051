from itertools import permutations

import pytest

from ch_ray.envs.tasks.registry import SUITE
from ch_ray.errors import UsageError
from ch_ray.growing.words import read_outline, read_plan
from ch_ray.journal.folder import Folder
from ch_ray.submit.order import prepare
from ch_ray.trinity.archive import Archive
from ch_ray.trinity.tree import SUITE_TREE, Tree
from tests.trinity.cast import OUTLINE, RIDDLES, tasks

TASKS = ("parity", "socks", "coin")


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "tree.yaml").write_text(OUTLINE)
    return file


def test_the_shipped_tree_places_every_training_task_and_no_unseen_one():
    outline = read_outline(SUITE_TREE)
    assert set(outline.tasks) == {name for name, each in SUITE.items() if each.split == "train"}
    assert outline.about.startswith("Model-made")


@pytest.mark.parametrize(
    ("shape", "parents"),
    [
        ("tree", {"root": None, "count": "root", "count.luck": "count", "count.pairs": "count"}),
        ("flat", {"root": None, "count": "root", "count.luck": "root", "count.pairs": "root"}),
        ("global", {"root": None}),
    ],
)
def test_each_shape_holds_every_task_once(file, shape, parents):
    tree = Tree.of(read_outline(file), TASKS, shape)
    assert {node.id: node.parent for node in tree.nodes} == parents
    assert sorted(tree.under(tree.nodes[0])) == sorted(TASKS)


def test_a_stem_with_no_task_of_its_own_is_no_candidate(file):
    tree = Tree.of(read_outline(file), ["socks"], "tree")
    assert [node.id for node in tree.candidates] == ["count.pairs"]
    assert tree.under(tree.node("count")) == ["socks"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_tree_reads_the_same_however_it_was_saved(file, encoding):
    clean = read_outline(file)
    file.write_bytes(OUTLINE.replace("[count]", "count").replace("\n", "\r\n").encode(encoding))
    assert read_outline(file) == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (OUTLINE.replace("[count, luck]", "[count, lucky]"), "coin needs lucky.*Did you mean luck"),
        (OUTLINE.replace("[count]", "[]"), "parity needs from 1 to 6"),
        (OUTLINE + "  coin: [count]\n", "coin twice"),
        (OUTLINE.replace("luck", "root"), "called root"),
        ("- count", "must have `capabilities:`"),
        ("tasks: [", "line 1"),
    ],
)
def test_a_bad_tree_is_refused_with_its_cause(file, text, cause):
    file.write_text(text)
    with pytest.raises(UsageError, match=cause):
        read_outline(file)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["trinity.train=[nim]", "trinity.unseen=[nim]"], "nim is in both"),
        (["trinity.train=[bandit]", "trinity.unseen=[]", "trinity.tree=suite"], "no place for bandit"),
        (["trinity.train=[]"], "at least one task"),
        (["task=nim"], "give trinity.train"),
        (["model=relay"], "not relayed"),
        (["evolver.modle=relay"], "Did you mean evolver.model"),
    ],
)
def test_a_mistake_in_the_settings_is_named(words, cause):
    with pytest.raises(UsageError, match=cause):
        read_plan(words)


def test_the_dry_run_draws_the_tree_and_writes_nothing(ch, tmp_path):
    words = ("trinity.tree=suite", "trinity.train=[eleusis,shell-game]", "trinity.unseen=[micromouse]")
    status, output, _ = ch(
        "trinity", "run", "model=gemini-flash", *words, f"out={tmp_path / 't'}", "--dry-run"
    )
    assert (status, list(tmp_path.iterdir())) == (0, [])
    assert "  inference\n" in output
    assert "    probing: eleusis\n" in output
    assert "about 69 episodes to grow, and at most 90 to score" in output
    assert output.count("needs a key") == 1


def test_a_record_that_is_damaged_or_newer_is_named(copied):
    record = copied / "rounds/001.json"
    for text, cause in (('{"format": 2}', "Upgrade it"), (record.read_text()[:99], "001.json is damaged")):
        record.write_text(text)
        with pytest.raises(UsageError, match=cause):
            Archive.read(Folder(copied))


def test_a_tree_is_sent_to_a_cluster_with_its_own_tasks_and_outline(file):
    words = ["model=gemini-flash", f"trinity.train={tasks('Parity')}", "trinity.unseen=[]", "out=/shared/t"]
    order = prepare("trinity", [*words, f"trinity.tree={file}"])
    assert order.words == ("trinity", "run", *words, f"trinity.tree={file}", "cluster=attach")
    assert {str(file), str(RIDDLES)} <= order.files


COMMANDS = {
    "run": ("run", "harness=starter"),
    "sweep": ("sweep", "harness=starter", "seed=0,1"),
    "student": ("colearn", "preset=laptop"),
    "tree": ("trinity", "run", "trinity.train=[eleusis]", "trinity.unseen=[]"),
}
MARKS = {"run": "journal/a", "sweep": "sweep.json", "student": "colearn.json", "tree": "tree.json"}


@pytest.mark.parametrize(("held", "wanted"), list(permutations(COMMANDS, 2)))
def test_no_kind_of_job_is_played_into_the_folder_of_another(ch, tmp_path, held, wanted):
    Folder(tmp_path).put(MARKS[held], b'{"format": 1, "members": []}')
    status, _, errors = ch(*COMMANDS[wanted], f"out={tmp_path}")
    assert (status, f"holds a {held}, and not a {wanted}" in errors) == (2, True), errors
    assert f"`ch {COMMANDS[held][0]}" in errors
