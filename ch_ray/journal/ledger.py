"""Where a run stands. It changes only by applying events, so a resumed run stands exactly where it did."""

import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from functools import reduce
from itertools import islice
from operator import add

from ch_ray.envs.protocol import Place
from ch_ray.errors import UsageError
from ch_ray.harness.edits import Commit, Key, Version
from ch_ray.harness.entries import body_of
from ch_ray.harness.lineage import Lineage
from ch_ray.harness.text import headline
from ch_ray.journal import events as ev
from ch_ray.journal.bookmark import read_bookmark
from ch_ray.journal.conversation import Conversation
from ch_ray.journal.docket import Docket
from ch_ray.journal.episodes import Series
from ch_ray.journal.fitness import Fitness
from ch_ray.journal.folder import Folder
from ch_ray.journal.ground import Ground
from ch_ray.journal.said import Workings
from ch_ray.journal.segments import read_events
from ch_ray.journal.service import Service
from ch_ray.journal.status import no_run, stored_status
from ch_ray.journal.steps import Step, StepFold
from ch_ray.models.protocol import Usage
from ch_ray.values import Value

RECENT_STEPS = 500


class Spending(Value):
    calls: int = 0
    usage: Usage = Usage()
    usd: float = 0.0

    def __add__(self, other: "Spending") -> "Spending":
        return Spending(
            calls=self.calls + other.calls, usage=self.usage + other.usage, usd=self.usd + other.usd
        )


class Ledger:
    def __init__(self) -> None:
        self.count = 0
        self.starts: list[ev.Started] = []
        self.origin: ev.Origin | None = None
        self.ended: ev.Ended | None = None
        self.seconds = 0.0
        self.spending: defaultdict[ev.Role, Spending] = defaultdict(Spending)
        self.models: defaultdict[ev.Role, dict[str, None]] = defaultdict(dict)
        """The model versions that have answered for each role, in order."""

        self.inputs: list[str] = []
        self.state_hash = ""
        self.checkpoint: ev.Checkpointed | None = None
        self.place = Place("")
        self.ground = Ground()
        self.milestones: list[ev.Milestone] = []
        self.standing: ev.Standing | None = None
        self.episodes = Series()
        self.last_played = 0
        """The last step that took an input."""

        self.steps = 0
        self.flawed_in_a_row = 0
        self.recent: deque[Step] = deque(maxlen=RECENT_STEPS)
        self.conversation = Conversation()
        self.objectives: tuple[ev.Objective, ...] = ()
        self.adapted: ev.Adapted | None = None

        self.lineage = Lineage()
        self.modules = Workings()
        self.latest_edit = ""
        self.uses: Counter[Key] = Counter()
        self.errors: Counter[Key] = Counter()
        self.inner_uses: Counter[Key] = Counter()
        """By other skills. They are counted apart, since only those that worked are known."""
        self.service = Service()
        self.fitness = Fitness()
        self.refinements = 0
        self.last_refining: ev.Refining | None = None
        self.last_refined: ev.Refined | None = None
        self.pending: dict[int, ev.Refining] = {}
        """Refinements that fell due and have not landed, by round."""
        self.proposals: dict[int, Commit] = {}
        """Those that wait for a person's verdict, by round."""
        self.feedback: list[str] = []
        """What the Refiner has yet to be told of its edits."""
        self.handwork: dict[str, ev.Edited] = {}
        self.docket = Docket()

        self._person_committed = False
        self._fold = StepFold()
        self._frame: bytes | None = None
        self._unfinished: defaultdict[str, dict[str, ev.Event]] = defaultdict(dict)

    @property
    def presses(self) -> int:
        return len(self.inputs)

    @property
    def spent(self) -> Spending:
        return reduce(add, self.spending.values()) if self.spending else Spending()

    @property
    def last_progress(self) -> int:
        """The last step that brought a milestone, a new cell or new text."""
        return max([self.ground.last_news, *(milestone.step for milestone in self.milestones)])

    @property
    def mid_step(self) -> bool:
        return self._fold.open is not None

    @property
    def present_step(self) -> int:
        """The one under way, or else the last."""
        return self.steps + self.mid_step

    @property
    def hand_edited(self) -> bool:
        """A person has changed the harness, or chosen among the Refiner's edits."""
        return self._person_committed or any(event.verdict for event in self.handwork.values())

    @property
    def warnings(self) -> tuple[str, ...]:
        """What its user should know, since it may have changed the result."""
        series = {
            "ch_ray's code or prompts": dict.fromkeys(start.code for start in self.starts),
            "your own code": dict.fromkeys(start.own_code for start in self.starts if start.own_code),
        }
        series |= {f"the {role}'s model": names for role, names in self.models.items()}
        changes = (
            f"{what} changed during the run: {', then '.join(names)}"
            for what, names in series.items()
            if len(names) > 1
        )
        refusals = [f"by hand: {each.problems[0]}" for each in self.handwork.values() if each.refused]
        notes = self.starts[0].notes if self.starts else ()
        more = [f"and {len(notes) - 10} more, in `ch harness log`"] if notes[10:] else []
        cartridge = self.starts[0].warnings if self.starts else ()
        parts = (*self.episodes.warnings, *self.modules.warnings, *self.fitness.warnings)
        return (*cartridge, *notes[:10], *more, *changes, *refusals[-1:], *parts)

    def last_steps(self, count: int, until: int | None = None) -> list[Step]:
        """In order, up to that step or the last, as far as `recent` still has them."""
        skipped = 0 if until is None else self.steps - until
        return [*islice(reversed(self.recent), skipped, skipped + count)][::-1]

    def recall(self, at: str) -> ev.Event | None:
        """What has happened at a position of the step or the refinements that are under way."""
        return self._unfinished.get(_scope(at), {}).get(at)

    def apply(self, event: ev.Event) -> Step | None:
        """Returns the step that this event completes."""
        self.count += 1
        self.docket.add(event, self)
        if isinstance(event, ev.Stepped | ev.Refined):
            self._unfinished.pop(_scope(event.at), None)
        elif event.at.startswith(("step/", "refine/")):
            self._unfinished[_scope(event.at)][event.at] = event
        if isinstance(event, ev.Prompted | ev.Replied | ev.Called) and event.role == "agent":
            self.conversation.add(event, frame=self._frame)
        if version := ev.version_in(event):
            self._publish(version)
        self._note(event)
        self.fitness.add(event, self.lineage)
        self.service.add(event, self.steps + (self.mid_step or isinstance(event, ev.Observed)))
        if step := self._fold.add(event):
            self.recent.append(step)
            self.flawed_in_a_row = self.flawed_in_a_row + 1 if step.flaw else 0
        return step

    def _note(self, event: ev.Event) -> None:
        match event:
            case ev.Started():
                self._start(event)
            case ev.Observed():
                self._frame = event.frame
                self.place = event.place
                self.ground.see(event.place, event.screen_text, event.step)
            case ev.Prompted(role="agent"):
                self.modules.begin(event.said)
            case ev.Replied(reply=reply):
                self.spending[event.role] += Spending(calls=1, usage=reply.usage, usd=reply.usd)
                self.models[event.role].update({reply.model: None} if reply.model else {})
            case ev.Called():
                self._take(event.outcome)
            case ev.Reached() | ev.Stepped():
                self._reach(event)
            case ev.Refining() | ev.Refined() | ev.Edited() | ev.Shared() | ev.Fitted():
                self._follow_edits(event)
            case ev.RolledOut():
                self.episodes.rollouts.append(event)
            case ev.Adapted():
                self.adapted = event
            case ev.Checkpointed():
                self.checkpoint = event
            case ev.Ended():
                self.ended, self.seconds = event, event.seconds

    def _start(self, event: ev.Started) -> None:
        self.starts.append(event)
        self._branch(event.origin)
        if not event.spec.repeatable and self.state_hash != event.state_hash:
            self.episodes.begin_again(self.steps, self.presses)
            self.modules.forget()
        self.ended, self.state_hash = None, event.state_hash
        self.objectives += event.objectives

    def _reach(self, event: ev.Reached | ev.Stepped) -> None:
        self.milestones += [each for each in event.milestones if each not in self.milestones]
        self.standing = event.standing
        if event.standing and event.standing.episodes:
            self.episodes.end(event.standing.episodes, self.steps + 1, self.presses)
            self.modules.forget()
        if isinstance(event, ev.Stepped):
            self._end_step(event)

    def _end_step(self, event: ev.Stepped) -> None:
        self.steps, self.seconds = event.step, event.seconds
        if (rollouts := self.episodes.rollouts) and rollouts[-1].last == event.step:
            # A rollout is to show what its prompt does, so nothing of the last one reaches it.
            self.episodes.end((), event.step, self.presses)
            self.conversation = Conversation()
            self.modules.forget()

    def _follow_edits(self, event: ev.Refining | ev.Refined | ev.Edited | ev.Shared | ev.Fitted) -> None:
        match event:
            case ev.Refining():
                self.last_refining = self.pending[event.round] = event
                self.feedback.clear()
            case ev.Refined():
                self.last_refined, self.refinements = event, self.refinements + 1
                del self.pending[event.round]
                self.proposals.update({event.round: event.proposal} if event.proposal else {})
                self.feedback += event.problems
            case ev.Shared():
                self._person_committed |= event.version.author == "person"
            case ev.Fitted():
                self.objectives, self.flawed_in_a_row = self.objectives + event.objectives, 0
            case ev.Edited(verdict=verdict):
                self.handwork[event.at] = event
                self._person_committed |= event.version is not None
                if verdict:
                    edits = ", ".join(str(edit.key) for edit in self.proposals.pop(verdict.round).edits)
                    rejection = f"A person rejected your edits to {edits}. {verdict.reason}".strip()
                    self.feedback += event.problems if verdict.accept else [rejection]

    def _branch(self, origin: ev.Origin | None) -> None:
        """A fork pays for its own calls and time, and a model that it chose is not a surprise."""
        if origin is None:
            return
        self.origin, self.seconds, self.flawed_in_a_row = origin, 0.0, 0
        self.spending.clear()
        if origin.new_model:
            self.conversation, self.adapted = Conversation(), None
            for role in ("agent", "subagent"):
                self.models.pop(role, None)
        if origin.new_refiner:
            self.models.pop("refiner", None)
            self.pending.clear()
            self._unfinished.clear()

    def _take(self, outcome: ev.Outcome) -> None:
        self.modules.hear(outcome.said)
        self.modules.calls += outcome.used is not None and outcome.used.kind == "module"
        if outcome.played and outcome.played.inputs:
            self.modules.move_on()
        if played := outcome.played:
            self.inputs += map(sys.intern, played.inputs)
            self.state_hash, self.place = played.state_hash, played.end
            self.ground.cover(played, self.steps + 1)
            self.last_played = self.steps + 1 if played.inputs else self.last_played
        if outcome.objectives is not None:
            self.objectives = outcome.objectives
        if outcome.used:
            self.uses[outcome.used] += 1
            self.errors[outcome.used] += not outcome.ok
            self.inner_uses.update(outcome.inner)

    def _publish(self, version: Version) -> None:
        if version.number:
            changes = headline(self.lineage.current, version.edits)
            author = f"{version.author} of {version.run}" if version.run else version.author
            self.latest_edit = f"v{version.number} by the {author} at step {version.step}: {changes}"
        for edit in version.edits:
            # What went wrong before says nothing of new code or instructions.
            if body_of(edit.entry) != body_of(self.lineage.current.get(edit.key)):
                del self.uses[edit.key], self.errors[edit.key], self.inner_uses[edit.key]
        self.modules.revise(self.lineage.current, version.edits)
        self.lineage.publish(version)


Reader = Callable[[ev.Event, Ledger], None]
"""Is shown each event, and the ledger just after it."""


def read_run(folder: Folder, reader: Reader | None = None) -> Ledger:
    """The ledger of a run that has started."""
    ledger = read_ledger(folder, reader)
    if not ledger.starts:
        raise no_run(folder)
    return ledger


def read_ledger(folder: Folder, reader: Reader | None = None) -> Ledger:
    """Raises `UsageError` for a journal that is damaged, or gone from a run that had one."""
    ledger, since = (None if reader else read_bookmark(folder, Ledger)) or (Ledger(), None)
    for event in read_events(folder, since=since):
        ledger.apply(event)
        if reader:
            reader(event, ledger)
    if not ledger.starts and (stored := stored_status(folder)) and stored.steps:
        raise UsageError(
            f"The journal of {folder} is empty, though the run had {stored.steps} steps. "
            "Nothing was changed; restore journal/."
        )
    return ledger


def _scope(at: str) -> str:
    """`step/12` for any position in step 12."""
    return "/".join(at.split("/", 2)[:2])
