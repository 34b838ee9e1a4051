"""The starter bundle, on the real game and in the real sandbox."""

import re
from contextlib import closing

import pytest

from ch_ray.agent.modules.examination import examine
from ch_ray.bench.student.rule import follow
from ch_ray.envs.games.lantern import open_lantern
from ch_ray.errors import UsageError
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Memory
from ch_ray.harness.shipped import shipped
from ch_ray.settings import read_settings
from tests.agent.modules.rehearsal import Rehearsal

STARTER = shipped("starter", "lantern").harness
LEAD = r"(new door|unseen (ground|corner)|(new|earlier|done) [a-z ]+) (north|south|west|east|ahead)"


def play(steps, choose=follow, harness=STARTER, world=3):
    """The summaries that were sent, the milestones met, and the last observation."""
    settings = read_settings(["model=tiny", "harness=starter", f"world={world}"])
    game, progress = open_lantern(settings)
    summaries, met = [], set()
    with closing(game), Rehearsal(harness, settings.rules(game.spec), settings.model) as rehearsal:
        for _ in range(steps):
            [message] = rehearsal.request(seen := game.observe(frame=False)).messages
            summaries.append(message.text)
            game.act(choose(message.text))
            met.update(progress.met())
    return summaries, met, seen


def test_its_modules_do_as_their_examples_say():
    settings = read_settings(["harness=starter"])
    assert set(STARTER.modules) == {"leads", "screen"}
    examine([Edit.put(each) for each in STARTER.modules.values()], settings.sandbox, settings.agent)


def test_the_summary_is_enough_to_play_by_and_names_no_button():
    summaries, met, _ = play(90)
    assert len(met) >= 3
    assert "page of text" in summaries
    for summary in summaries:
        assert re.fullmatch(rf"page of text|{LEAD}(, {LEAD})?", summary)
        assert "ahead," not in summary


def test_it_knows_nothing_of_the_story():
    words = " ".join([STARTER.prompt, *(module.code for module in STARTER.modules.values())])
    assert not re.search(r"(?i)\b(odo|lamplighter|tallow|meadow|oil|gate|beacon|parcel)\b", words)


def test_a_menu_is_told_by_its_cursor():
    summaries, _, _ = play(2, lambda _: "START")
    assert summaries[1].startswith("menu at ")


def test_a_lead_that_is_never_followed_gives_way_to_others():
    summaries, _, _ = play(30, lambda _: "WAIT")
    assert any("new shelf" in summary for summary in summaries)
    assert "new shelf" not in summaries[0]


def test_the_refiners_memories_reorder_the_leads():
    [plain], _, seen = play(1)
    first, second = plain.split(", ")
    cells = {mark.kind: mark.place[1:] for mark in seen.landmarks}

    def told(lead, tag):
        memory = Memory(id="m", content="-", location="Home", coordinates=cells[lead.split()[1]], tags=(tag,))
        return play(1, harness=STARTER.apply([Edit.put(memory)]))[0][0]

    assert told(second, "lead") == f"{second}, {first}"
    assert told(first, "spent").startswith(second)


def test_another_game_is_refused():
    with pytest.raises(UsageError, match="no starter harness for red, only for lantern"):
        shipped("starter", "red")
