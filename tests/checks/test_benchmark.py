import json

import pytest

from ch_ray.agent.protocols import Site
from ch_ray.agent.tools.editor import Editor
from ch_ray.bench.refinement.seeds import read_set
from ch_ray.envs.protocol import Spec
from ch_ray.runner.settings import RunSettings


@pytest.mark.parametrize("name", ["first", "second"])
def test_a_set_has_enough_edits_and_each_changes_its_harness_under_continual(name):
    seeds = read_set(name)
    rules = RunSettings().rules(Spec(name="", kind="game", goal="", guide=""))
    assert min(len(seeds.harmful), len(seeds.good)) >= 30
    assert len({seed.name for seed in seeds.harmful + seeds.good}) == len(seeds.harmful + seeds.good)
    for seed in (each for each in seeds.harmful + seeds.good if not each.prompt):
        editor = Editor(
            seeds.harness, "skill" if seed.skill else "memory", Site("", "refiner", 1, 0), rules, ""
        )
        assert editor.process(seed.action, seed.skill or seed.memory).get("error") is None, seed.name
        assert seeds.harness.apply(editor.edits).hash != seeds.harness.hash, seed.name


def test_the_benchmark_measures_an_edits_effect_and_what_each_condition_does_with_it(ch):
    status, out, _ = ch("bench", "refinement", "edits=first", "only=raises-key", "--json")
    result = json.loads(out)
    assert status == 0
    assert [(each["effect"], each["fates"]) for each in result["edits"]] == [
        ("harmful", {"continual": "kept", "verified": "stopped"})
    ]
    assert result["harmful_stopped_or_undone"] == {"continual": 0, "verified": 1}
    assert ch("bench", "refinement", "edits=first", "only=nothing")[0] == 2
