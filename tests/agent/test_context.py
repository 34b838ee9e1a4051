from itertools import pairwise

from ch_ray.journal.conversation import Conversation
from ch_ray.models.protocol import User
from tests.playing import DONE, add, call, pass_of, press, scripted, together, told

QUIET = "refiner.enabled=false"


def extends(before, after):
    return (before.system, before.tools, before.messages) == (
        after.system,
        after.tools,
        after.messages[: len(before.messages)],
    )


def test_the_conversation_grows_by_appending_and_stays_bounded(play):
    script = scripted(add("memory", content="The door is south."), add("skill", description="Hug walls."))
    run = play(script, QUIET, "limits.steps=60", "model.context_tokens=9000", provider="gemini")
    breaks = [after for before, after in pairwise(run.requests) if not extends(before, after)]
    assert 2 <= len(breaks) <= 12
    assert max(event.reply.usage.input for event in run.events if event.kind == "replied") < 10_500
    for fresh in breaks:
        assert len(fresh.messages) == 1
        assert all(
            words in told(fresh) for words in ("The door is south.", "Hug walls.", "What happened last")
        )


def test_the_refiners_edits_are_appended_and_only_a_new_prompt_starts_afresh(play):
    def refiner(request):
        edits = {
            (2, "skills", 1): add("skill", id="hug", description="Hug walls."),
            (4, "prompt", 1): call("process_prompt", text="Be {{ bold }}."),
        }
        return edits.get(pass_of(request), DONE)

    asked = play(scripted(refiner=refiner), "refiner.warmup=2", "refiner.every=2", "limits.steps=5").asked(
        "agent"
    )
    assert [extends(*pair) for pair in pairwise(asked)] == [True, True, True, False]
    assert ["skill hug: (advice) Hug walls." in told(request) for request in asked[:4]] == [
        False,
        False,
        True,
        False,
    ]
    assert asked[4].system.endswith("Be {{ bold }}.")


def test_what_is_shown_of_a_large_store_is_chosen_by_relevance_and_importance(play):
    filler = [{"content": f"Trivia number {number}.", "importance": 2} for number in range(400)]
    relevant = {"id": "rug", "content": "A key lies under the rug.", "location": "Home", "importance": 1}
    vital = {"id": "vow", "content": "Never sell the lamp.", "importance": 5}
    later = {"id": "ferry", "content": "The ferryman wants a pearl.", "importance": 1}
    store = call(
        "process_memory", action="add", entries=[*filler[:200], relevant, vital, later, *filler[200:]]
    )
    script = scripted(
        store,
        call("process_prompt", text="Afresh."),
        call("replan_objectives", objectives="Pay the ferryman"),
    )
    asked = play(script, QUIET, "limits.steps=5").requests
    opening = told(asked[2])
    assert "the 20 most relevant of 403" in opening
    assert "under the rug" in opening
    assert "Never sell" in opening
    assert ["wants a pearl" in told(request) for request in asked[2:]] == [False, True, False]


def test_a_model_with_no_vision_gets_no_images_though_the_run_keeps_them(play):
    run = play(scripted(press("A")), QUIET, "limits.steps=2", "model.vision=false")
    assert not any(message.image for message in run.requests[-1].messages if isinstance(message, User))
    assert all(event.frame for event in run.events if event.kind == "observed")


def test_a_new_conversation_keeps_the_results_that_were_not_yet_read(play):
    reply = together(call("run_code", code="print('z' * 900); 1 / 0"), call("process_prompt", text="Afresh."))
    fresh = play(scripted(reply), QUIET, "limits.steps=2").requests[1]
    assert len(fresh.messages) == 1
    assert all(words in told(fresh) for words in ("ZeroDivisionError", "z" * 900))


def test_a_conversation_ends_before_a_request_would_pass_the_context(play):
    run = play(scripted(), QUIET, "limits.steps=25", "model.context_tokens=12000")
    conversation, sizes = Conversation(), []
    for event in run.events:
        if event.kind in ("prompted", "replied", "called"):
            conversation.add(event, frame=b"frame")
            sizes += [conversation.tokens] * (event.kind == "prompted")
    assert sizes != sorted(sizes)
    assert 10_000 < max(sizes) < 11_500


def test_a_new_conversation_lists_what_the_refiner_just_wrote_whatever_its_rank(play):
    def refiner(request):
        trivia = [{"content": f"Trivia {number}.", "importance": 1} for number in range(3)]
        edits = {
            (1, "prompt", 1): call("process_prompt", text="Afresh."),
            (1, "memory", 1): call("process_memory", action="add", entries=trivia),
        }
        return edits.get(pass_of(request), DONE)

    vows = [{"content": f"Vow {number}.", "importance": 5} for number in range(6)]
    script = scripted(call("process_memory", action="add", entries=vows), refiner=refiner)
    fresh = play(script, "refiner.warmup=1", "agent.shown=4", "limits.steps=2").asked("agent")[1]
    assert len(fresh.messages) == 1
    assert (told(fresh).count(": Vow "), told(fresh).count(": Trivia ")) == (2, 2)
