import json

import pytest

from ch_ray.envs.tasks.generated import World
from ch_ray.models.protocol import Assistant, Call, Reply
from ch_ray.sandbox.settings import SandboxSettings
from ch_ray.trinity.worlds.creator import Creator
from ch_ray.trinity.worlds.design import AuditSettings, Rule, Screening, merge_rules, verdict_on
from ch_ray.trinity.worlds.ladder import Ladder
from tests.trinity.worlds.samples import BAD, DESIGN, GOOD, SPECIMENS, changed, reply_for

HARD = changed('"value": 2', '"value": 6')


class Scripted:
    def __init__(self, drafts):
        self.drafts, self.asked = drafts, {}

    async def ask(self, at, request):
        self.asked[at] = request
        draft = self.drafts[int(at.rpartition("/")[2])]
        arguments = json.dumps(reply_for(draft) if isinstance(draft, str) else draft)
        call = Call(id=at, name=request.tools[0].name, arguments=arguments)
        return Reply(message=Assistant(calls=(call,)))


async def create(*drafts, wins=lambda distance: 1, failures=(), rules=(), **audit):
    """The creation, the requests, and the distance of each world that was screened."""
    asker, screened, failures = Scripted(drafts), [], iter(failures)

    async def screen(world):
        screened.append(distance := world.level["distance"])
        return Screening(episodes=3, wins=wins(distance), failures=next(failures, 0), transcripts=("up, up",))

    settings = AuditSettings(instances=12, random_episodes=40, **audit)
    creator = Creator(asker, settings, SandboxSettings(), len(drafts), "A small model.")
    return await creator.create("r1/a", DESIGN, rules, SPECIMENS, screen), asker.asked, screened


def checks(creation):
    return [each.check for each in creation.attempts]


async def test_a_rejection_goes_back_for_repair_and_only_a_lesson_that_helped_becomes_a_rule():
    old = Rule(text="Leave some slack.", check="detour")
    drafts = ["def (", reply_for(BAD["winning"], "Parse it."), reply_for(BAD["idle"], "In vain.")]
    drafts += [reply_for(BAD["copy"], "leave some slack"), reply_for(f"```python\n{GOOD}```", "Draw anew.")]
    creation, asked, screened = await create(*drafts, rules=[old])
    assert checks(creation) == ["form", "winning", "idle", "copy", "admitted"]
    assert (creation.world, screened) == (World.read(GOOD), [2])
    assert creation.rules == (Rule(text="Parse it.", check="form"), Rule(text="Draw anew.", check="copy"))
    assert [*asked] == [f"r1/a/{number}" for number in range(5)]
    assert "Rejected (winning). On seed 0" in asked["r1/a/2"].messages[-1].text
    first = asked["r1/a/0"]
    assert "A small model." in first.system
    assert all(each in first.messages[0].text for each in (old.text, DESIGN.drill, *DESIGN.state_keys))
    told = [first.system, *(each.text for each in asked["r1/a/4"].messages)]
    assert not any("#P..#.#" in text or "maze" in text for text in told)


async def test_the_host_retunes_a_world_without_asking_again_and_does_so_alike_twice():
    creation, asked, screened = await create(HARD, wins=lambda distance: {1: 3, 2: 1}.get(distance, 0))
    assert checks(creation) == ["too_hard", "too_hard", "too_easy", "admitted"]
    assert (creation.world, len(asked), screened) == (World.read(GOOD), 1, [6, 3, 1, 2])
    assert [rule.check for rule in creation.rules] == ["too_hard"]
    again = await create(HARD, wins=lambda distance: {1: 3, 2: 1}.get(distance, 0))
    assert again == (creation, asked, screened)


async def test_a_world_that_chance_wins_is_made_harder_before_it_is_screened():
    lucky = changed('"value": 2', '"value": 1', '"max": 2', '"max": 12', text=BAD["chance"])
    creation, _, screened = await create(lucky)
    assert (checks(creation), screened) == (["chance", "admitted"], [7])


async def test_screenings_are_bounded_and_none_is_paid_for_twice():
    creation, asked, screened = await create(HARD, HARD, wins=lambda _: 0, retunes=1)
    assert (creation.world, creation.rules, screened) == (None, (), [6, 3])
    told = asked["r1/a/1"].messages[-1].text
    assert "also tried {'distance': 3}: too_hard. The player won 0 of 3" in told
    assert "up, up" in told


@pytest.mark.parametrize(("failures", "last"), [([1], "admitted"), ([1, 1], "technical")])
async def test_a_technical_failure_is_tried_again_and_moves_no_axis(failures, last):
    creation, _, screened = await create(GOOD, failures=failures)
    assert (checks(creation), screened, creation.rules) == (["technical", last], [2, 2], ())


@pytest.mark.parametrize(
    ("episodes", "wins", "failures", "verdict"),
    [
        (3, 0, 0, "too_hard"),
        (3, 2, 0, "admitted"),
        (3, 3, 0, "too_easy"),
        (3, 0, 3, "technical"),
        (3, 2, 1, "technical"),
        (0, 0, 0, "technical"),
    ],
)
def test_only_wins_and_losses_together_admit(episodes, wins, failures, verdict):
    assert verdict_on(Screening(episodes=episodes, wins=wins, failures=failures)) == verdict


def test_rules_that_say_the_same_are_merged():
    texts = ("Leave slack in the budget.", "leave slack in the BUDGET", "Draw only on rng.", " ")
    rules = [Rule(text=text, check="detour") for text in texts]
    assert merge_rules(rules[:1], rules[1:], rules) == (rules[0], rules[2])


@pytest.mark.parametrize(("way", "end"), [("easier", [1, 900]), ("harder", [6, 0])])
def test_retuning_reaches_the_ends_of_all_axes_in_a_few_steps(way, end):
    hints = '"hints": {"value": 50, "min": 0, "max": 900, "harder": "lower"}'
    ladder = Ladder(World.read(changed('"higher"}}', f'"higher"}}, {hints}}}')))
    tried = [*iter(getattr(ladder, way), None)]
    assert [*tried[-1].level.values()] == end
    assert len(tried) <= 4
