import pytest

from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.sweep.axes import experiments
from ch_ray.sweep.grid import read_grid
from ch_ray.sweep.plan import plan_sweep


def members(*words):
    return plan_sweep(read_grid(words), None).roster.members


def test_conditions_are_interleaved_seed_by_seed():
    grid = members("harness=minimal,continual", "model=gemini-pro,gemini-flash", "seed=0,1")
    assert [member.name for member in grid] == [
        f"lantern-{harness}-{model}-s{seed}"
        for seed in (0, 1)
        for model in ("gemini-pro", "gemini-flash")
        for harness in ("minimal", "continual")
    ]
    assert grid[1].cell == {"harness": "continual", "model": "gemini-pro", "seed": "0"}


@pytest.mark.parametrize("text", ["0,1,2", "[0,1,2]", " 0, 1 ,2, ", "range(3)", "range(0, 3)", "0,1,2,1,02"])
def test_values_may_be_written_in_several_ways(text):
    assert [run.settings.seed for run in read_grid([f"seed={text}"]).runs] == [0, 1, 2]


def test_commas_in_quotes_lists_and_out_do_not_vary():
    (run,) = read_grid(["agent.tools=press_buttons,run_code", "harness.name='a,b'", "out=x,y"]).runs
    assert (run.settings.agent.tools, run.settings.harness.name) == (("press_buttons", "run_code"), "a,b")
    assert run.settings.out == "x,y"
    assert len(read_grid(["agent.tools=[press_buttons,run_code],[press_buttons]"]).runs) == 2


def test_any_other_setting_that_varies_is_part_of_the_condition():
    assert [(each.name, each.condition) for each in members("refiner.every=25,50")] == [
        ("lantern-continual-tiny-every_25-s0", "continual, refiner.every=25"),
        ("lantern-continual-tiny-every_50-s0", "continual, refiner.every=50"),
    ]


def test_names_are_safe_and_distinct_whatever_the_values():
    names = [each.name for each in members("model=local", "model.name=../A B,x/a b,é,ü")]
    assert names == [f"lantern-continual-{end}" for end in ("a_b-s0", "a_b-s0-2")] + [
        "lantern-continual-s0",
        "lantern-continual-s0-2",
    ]


def test_on_lantern_every_condition_plays_its_seeds_world_and_a_new_world_bootstrap_inherits_from_another():
    plan = plan_sweep(read_grid(["experiment=lantern"]), None)
    assert all(run.world == run.seed for run in plan.runs.values())
    sources = {
        (each.condition, plan.runs[each.name].world): plan.runs[each.after]
        for each in plan.roster.members
        if each.after
    }
    assert {run.harness.name for run in sources.values()} == {"continual"}
    for name in ("bootstrap-frozen", "bootstrap-updating"):
        assert [sources[name, world].world for world in range(3)] == [0, 1, 2]
        assert [sources[f"{name} (new world)", world].world for world in range(3)] == [1, 2, 0]


def test_a_bootstrap_run_inherits_from_its_own_model_and_schedule():
    words = ["harness=continual,bootstrap-frozen", "model=gemini-pro,gemini-flash", "refiner.every=5,6"]
    heirs = [each for each in members(*words) if each.after]
    assert len(heirs) == 4
    assert all(each.after == each.name.replace("bootstrap-frozen", "continual") for each in heirs)


def test_a_given_bootstrap_goes_only_to_the_bootstrap_conditions():
    runs = read_grid(["harness=minimal,bootstrap-frozen", "bootstrap=/a,/b"]).runs
    assert [(run.settings.harness.name, run.settings.bootstrap) for run in runs] == [
        ("minimal", None),
        ("bootstrap-frozen", "/a"),
        ("bootstrap-frozen", "/b"),
    ]


def test_each_game_of_a_grid_has_its_own_files_and_only_lantern_has_worlds():
    words = ["game=lantern,red,emerald", "rom=null,/r.gb,/e.gba", "state=null,null,e.state"]
    plan = plan_sweep(read_grid(["experiment=lantern", *words]), None)
    assert {(run.game, run.rom, run.state) for run in plan.runs.values()} == {
        ("lantern", None, None),
        ("red", "/r.gb", None),
        ("emerald", "/e.gba", "e.state"),
    }
    assert (len(plan.runs), len({each.condition for each in plan.roster.members})) == (21 + 15 + 15, 7)


def test_the_shipped_experiments_have_the_papers_sizes():
    sizes = {name: len(members(f"experiment={name}")) for name in experiments()}
    papers = {"red": 15, "emerald": 15, "pareto": 36}
    assert sizes == papers | {"lantern": 21, "lantern-pareto": 54, "quick": 4, "verified": 30}


def test_an_experiment_may_be_a_file_and_the_command_overrides_it(tmp_path):
    (tmp_path / "mine.yaml").write_bytes(
        "seed:\r\n  - 1\r\n  - 2\r\nview: [local, full]\r\n".encode("utf-16")
    )
    runs = read_grid(["view=explored", f"experiment={tmp_path / 'mine.yaml'}"]).runs
    assert [(run.settings.seed, run.settings.view) for run in runs] == [(1, "explored"), (2, "explored")]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("seed=range(4000000000) world=range(4000000000)", "over the limit of 10,000"),
        ("seed=0,1,2 sweep.most_runs=2", "3 runs, over the limit of 2"),
        ("seed=range(0)", "no values"),
        ("seed=0,x", "seed is 'x'"),
        ("sede=0,1", "Did you mean seed"),
        ("harness=minimal,contnual", "Did you mean continual"),
        ("experiment=lantrn", "Did you mean lantern"),
        ("experiment=missing.yaml", "experiment=missing.yaml cannot be read"),
        ("limits.usd=1,2", "give it one value"),
        ("game=red rom=a.gb,b.gb", "one file for each game"),
        ("game=gameboy,gameboy rom=a.gb,b.gb", "two games alike"),
        ("game=a/maze.py,b/maze.py", "two games alike"),
        ("sweep.usd=1,2", "give it one value"),
        ("sweep.at_once=0", "sweep.at_once is '0'"),
        ("sweep.budget=1", "sweep.budget is not a setting"),
        ("player=person", "cannot play a sweep"),
        ("harness=minimal,bootstrap-frozen", "Add continual to harness="),
        ("harness=continual,bootstrap-frozen seed=0,1 sweep.bootstrap_world=new", "say world=seed"),
        ("harness=minimal,continual harness.share=a", "a name of its own"),
    ],
)
def test_a_mistake_is_named(words, said):
    with pytest.raises(UsageError, match=said):
        members(*words.split())


def test_a_comma_in_a_roms_usual_name_does_not_split_it():
    red, emerald = "/Red (USA, Europe) (SGB Enhanced).gb", "/Emerald (USA, Europe).gba"
    assert [run.settings.rom for run in read_grid(["game=red", f"rom={red}"]).runs] == [red]
    runs = read_grid(["game=red,emerald", f"rom={red} , {emerald}"]).runs
    assert [run.settings.rom for run in runs] == [red, emerald]


def test_where_each_world_has_several_seeds_no_source_is_used_twice():
    grid = members("harness=continual,bootstrap-frozen", "world=0,1", "seed=0,1", "sweep.bootstrap_world=new")
    assert {each.name[-5:]: each.after[-5:] for each in grid if each.after} == {
        "w0-s0": "w1-s0",
        "w0-s1": "w1-s1",
        "w1-s0": "w0-s0",
        "w1-s1": "w0-s1",
    }


def added(path, *commands):
    """The names of the runs that the last command adds, where those of the others have begun."""
    folder, names = Folder(path), []
    for command in commands:
        plan = plan_sweep(read_grid(command.split()), folder)
        plan.roster.write(folder)
        names = [name for name in plan.runs if not folder.list(f"runs/{name}/journal")]
        for name in names:
            folder.put(f"runs/{name}/journal/begun", b"")
    return names


@pytest.mark.parametrize(
    ("first", "then", "count"),
    [
        ("model=openai model.name=a", "model=openai model.name=b", 1),
        ("model=openai model.name=a", "model=gemini-pro", 1),
        ("seed=0,1 world=seed", "seed=2 world=seed", 1),
        ("seed=0 world=seed", "seed=0,1 world=seed", 1),
        ("seed=0,1 world=seed", "seed=0,1 world=seed,0", 1),
        ("seed=0,1 world=7", "seed=2 world=7", 1),
        ("world=0,1", "world=2", 1),
        ("seed=0,1 world=seed", "game=red seed=0,1", 2),
        ("game=/here/maze.py seed=0,1", "game=/there/maze.py seed=0,1", 0),
    ],
)
def test_a_later_command_adds_only_its_own_runs(tmp_path, first, then, count):
    assert len(added(tmp_path, first, then)) == count


@pytest.mark.parametrize(
    ("first", "then", "said"),
    [
        ("seed=0,1,2 world=seed", "seed=0,1,2", "world was seed and is now 0.*world=seed,0 to add"),
        ("seed=0,1,2 world=seed", "seed=3", "world was seed and is now 0"),
        ("seed=0,1,2", "seed=0,1,2 world=seed", "world was 0 and is now seed"),
        ("harness=minimal view=full", "harness=expert,continual", "view was full and is now local"),
        ("harness.share=a", "harness=minimal harness.share=a", "a name of its own"),
    ],
)
def test_a_slip_in_a_later_command_is_refused(tmp_path, first, then, said):
    with pytest.raises(UsageError, match=said):
        added(tmp_path, first, then)


def test_the_same_words_with_another_meaning_are_another_experiment(tmp_path, monkeypatch):
    words = "harness=bootstrap-frozen bootstrap=mine"
    monkeypatch.chdir(tmp_path)
    added(tmp_path, words)
    monkeypatch.chdir(tmp_path / "runs")
    with pytest.raises(UsageError, match=r"bootstrap was \S+/mine and is now \S+/runs/mine"):
        added(tmp_path, f"{words} seed=1")
