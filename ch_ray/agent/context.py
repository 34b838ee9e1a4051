"""What a player is told at each turn. It is appended to the conversation, so that prefixes cache."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Generic, Protocol, TypeVar

from ch_ray.agent.settings import AgentSettings
from ch_ray.agent.templates import render
from ch_ray.envs.protocol import Observation
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Keyed, Kind
from ch_ray.harness.search import Index
from ch_ray.harness.value import Harness
from ch_ray.journal.conversation import Conversation
from ch_ray.journal.events import Opening, Prompted, Role
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.said import Said
from ch_ray.models.protocol import Result, User
from ch_ray.models.settings import ModelSettings

RECAP_WIDTH = 140
_TERSE_SHOWN = 2
_ONE_OF_EACH = 1800
"""The most characters that listing a sub-agent, a skill and a memory takes."""
_HEADROOM = 3500
"""The tokens of a long message: an observation and its frame, with notes of edits and memories."""


class Source(Protocol):
    """What a message is written from."""

    @property
    def ledger(self) -> Ledger: ...

    @property
    def harness(self) -> Harness: ...

    def index(self, kind: Kind) -> Index: ...


S_co = TypeVar("S_co", bound=Source, covariant=True)


def _usable(opening: Opening) -> list[Kind]:
    offered = {tool.name for tool in opening.tools}
    needs = {"subagent": "execute_custom_subagent", "skill": "run_skill"}
    kinds: tuple[Kind, ...] = ("subagent", "skill", "memory")
    return [kind for kind in kinds if kind not in needs or needs[kind] in offered]


def _unread(conversation: Conversation) -> list[Result]:
    """The results that a new conversation would lose before the model has seen them."""
    if conversation.last is None:
        return []
    ending = takewhile(lambda message: isinstance(message, Result), reversed(conversation.messages))
    return [each for each in ending if isinstance(each, Result) and len(each.text) > RECAP_WIDTH][:3][::-1]


@dataclass(frozen=True)
class Context(Generic[S_co]):
    seat: S_co
    settings: AgentSettings
    model: ModelSettings

    def prompt(
        self,
        at: str,
        role: Role,
        conversation: Conversation,
        opening: Opening,
        observation: Observation,
        *,
        heading: str,
        recap: Callable[[], str],
        directive: str = "",
        said: tuple[Said, ...] = (),
    ) -> Prompted:
        """The next message. It starts a new conversation if the old is full, or its prompt was rewritten."""
        ledger, terse = self.seat.ledger, self.model.terse
        fresh = conversation.opening != opening or conversation.is_full(self._budget)
        query = self._query(observation, directive)
        listed = self._listed(opening, query, self._written(conversation, role, opening)) if fresh else {}
        edits = () if fresh else self._news(conversation, role, _usable(opening))
        shown = [entry.id for entry in listed.get("memory", ())]
        shown += [edit.key.id for edit in edits[: self._count] if edit.key.kind == "memory"]
        seen = {*shown, *(() if fresh else conversation.shown)}
        recalled = [memory for memory in self._relevant(query) if memory.id not in seen]
        view, notes = self._view(said)
        text = render(
            __package__,
            "turn",
            terse=terse,
            fresh=fresh,
            directive=directive,
            recap=recap()
            if fresh and not (conversation.last and conversation.last.flaw == "blocked")
            else "",
            unread=_unread(conversation) if fresh and not terse else (),
            listed=listed,
            harness=self.seat.harness,
            edits=edits,
            most=self._count,
            recalled=recalled,
            objectives=ledger.objectives,
            last=conversation.last,
            heading=heading,
            observation=view or (observation.brief if terse else observation.text),
            said=notes,
        )
        image = observation.frame if self.model.vision else None
        framed = role == "agent" and image is not None
        return Prompted(
            at=at,
            role=role,
            opening=opening if fresh else None,
            message=User(text=text, image=None if framed else image),
            framed=framed,
            harness_version=ledger.lineage.number,
            shown=(*shown, *(memory.id for memory in recalled)),
            said=said,
        )

    def alone(self, at: str, opening: Opening, observation: Observation, said: tuple[Said, ...]) -> Prompted:
        """A stateless agent's message. A module that replaces the observation sees to all else in it too."""
        ledger, terse = self.seat.ledger, self.model.terse
        view, notes = self._view(said)
        recalled = [] if view else self._relevant(self._query(observation, ""))
        # It never sees a call's result, and would make a withheld call again.
        calls = ledger.recent[-1].own_calls if ledger.recent else []
        refusals = [each for called in calls for each in called.outcome.said if each.withheld or each.error]
        text = render(
            __package__,
            "alone",
            terse=terse,
            recalled=recalled,
            objectives=() if view else ledger.objectives,
            observation=view or (observation.brief if terse else observation.text),
            said=notes + refusals,
        )
        return Prompted(
            at=at,
            role="agent",
            opening=opening,
            message=User(text=text),
            framed=self.model.vision and observation.frame is not None,
            harness_version=ledger.lineage.number,
            shown=tuple(memory.id for memory in recalled),
            said=said,
        )

    def _view(self, said: Sequence[Said]) -> tuple[str, list[Said]]:
        """The text that replaces the observation, if any does, and what else the modules said."""
        modules = self.seat.harness.modules
        views = [each for each in said if each.text and modules[each.module].replaces_observation]
        return views[-1].text if views else "", [each for each in said if each not in views]

    @property
    def _budget(self) -> int:
        """Every request pays for the whole history, which therefore ends before it reaches the limit."""
        most = self.model.context_tokens
        return most if self.model.terse else most - min(most // 6, _HEADROOM)

    @property
    def _count(self) -> int:
        shown = min(self.settings.shown, _TERSE_SHOWN) if self.model.terse else self.settings.shown
        room = self.seat.ledger.fitness.room
        return shown if room is None else min(shown, room // _ONE_OF_EACH)

    def _query(self, observation: Observation, directive: str) -> str:
        objective = "".join(objective.text for objective in self.seat.ledger.objectives[:1])
        return " ".join(
            (observation.place.location, observation.screen_text, directive, objective, observation.brief)
        )

    def _listed(self, opening: Opening, query: str, news: Sequence[Edit]) -> dict[Kind, Sequence[Keyed]]:
        """A new conversation has no notes of edits, so what was just written gets up to half of each list."""
        harness, count = self.seat.harness, self._count
        listed: dict[Kind, Sequence[Keyed]] = {}
        for kind in _usable(opening):
            shelf = harness.shelf(kind)
            written = [edit.key.id for edit in news if edit.key.kind == kind and edit.key.id in shelf]
            ranked = [entry.id for entry in self.seat.index(kind).choose(harness, query, count)]
            kept = [*dict.fromkeys((*written[: count // 2], *ranked))][:count]
            listed[kind] = [shelf[name] for name in dict.fromkeys(ranked + kept) if name in kept]
        return listed

    def _written(self, conversation: Conversation, role: Role, opening: Opening) -> list[Edit]:
        """The news, less skills' data and what only the checks have touched, as to lower a confidence."""
        if self.model.terse or not conversation.opening:
            return []
        versions = self.seat.ledger.lineage.versions[conversation.harness_version + 1 :]
        keys = {
            edit.key for each in versions if each.author not in ("checks", "skill") for edit in each.edits
        }
        return [edit for edit in self._news(conversation, role, _usable(opening)) if edit.key in keys]

    def _relevant(self, query: str) -> list[Keyed]:
        count = min(self.settings.recalled, 1) if self.model.terse else self.settings.recalled
        return self.seat.index("memory").recall(self.seat.harness, query, count)

    def _news(self, conversation: Conversation, role: Role, kinds: Sequence[Kind]) -> tuple[Edit, ...]:
        """The edits that others have made since the conversation was last told, the most important first."""
        versions = self.seat.ledger.lineage.versions[conversation.harness_version + 1 :]
        last = {
            edit.key: (version.run or version.author, edit) for version in versions for edit in version.edits
        }
        edits = (
            edit
            for author, edit in last.values()
            if edit.key.kind in kinds and not (author == role == "agent" or author == "skill")
        )
        return tuple(
            sorted(edits, key=lambda edit: (edit.key.kind == "memory", -getattr(edit.entry, "importance", 0)))
        )
