"""Everything about a run that cannot be recomputed.

An event has a position, `at`, such as `step/12/call/0/sub/3/reply` or `refine/2/skills/1/reply`. What
happens at a position happens once: a resumed run finds the event there, and does not do it again. An
event carries all its effects, so that a kill can never leave half of one.
"""

from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from ch_ray.envs.protocol import Episode, Landmark, Observation, Place, Spec
from ch_ray.harness.edits import Commit, Edit, Key, Version
from ch_ray.journal.said import Said
from ch_ray.models.protocol import Call, Reply, ToolSpec, User
from ch_ray.values import JsonObject, Value

FORMAT = 1

Role = Literal["agent", "subagent", "skill", "refiner", "reviewer", "judge", "host"]
Level = Literal["minimal", "lean", "full", "expert"]
"""How much harness the agent has, from the least."""
State = Literal["running", "finished", "stopped", "failed"]


class Objective(Value):
    text: str
    since: int
    """The step at which it became the first on the list."""


class Played(Value):
    """Inputs that the game has taken."""

    start: Place
    inputs: tuple[str, ...]
    places: tuple[Place, ...]
    """Where the player was after each input."""
    state_hash: str
    seen: tuple[Observation, ...] = ()
    """For trials where there can be no copy: what was there at first, and after the first inputs."""

    @property
    def end(self) -> Place:
        return self.places[-1] if self.places else self.start

    @property
    def path(self) -> list[Place]:
        """Each move's new place."""
        return [after for before, after in pairwise((self.start, *self.places)) if after != before]


class Outcome(Value):
    """What a tool call answered and changed."""

    text: str
    ok: bool = True
    used: Key | None = None
    """The skill or sub-agent that it ran."""
    inner: tuple[Key, ...] = ()
    """The skills that this one ran in turn, if it ended well."""
    played: Played | None = None
    version: Version | None = None
    drafted: tuple[Edit, ...] = ()
    """The Refiner's edits, which land later."""
    objectives: tuple[Objective, ...] | None = None
    said: tuple[Said, ...] = ()
    """By the modules that saw the call, or by the one that it ran."""


class Milestone(Value):
    name: str
    step: int
    presses: int


class Standing(Value):
    """How a task stands. Like milestones, it is shown to no player."""

    score: float
    """From 0 to 100."""
    completed: bool
    over: bool
    episodes: tuple[Episode, ...] = ()
    """Of several, those that ended in this step."""


class Failure(Value):
    """One of the paper's four failure signatures, as seen in a window."""

    kind: Literal["navigation loop", "failed tool call", "stalled objective", "missed exploration"]
    subject: str
    """The same in every window that shows the same failure."""
    detail: str
    rounds: tuple[int, ...] = ()
    """The refinements that saw it."""


class Use(NamedTuple):
    key: Key
    calls: int
    errors: int


class Ruling(Value):
    """What a check decided about an edit."""

    step: int
    key: Key
    check: str
    verdict: Literal["passed", "refused", "kept", "rolled back", "restored", "raised", "lowered"]
    reason: str
    baseline: int | None = None
    """Of a rollback that may be restored: the last of the steps that went better."""

    def __str__(self) -> str:
        return f"{self.key} {self.verdict} ({self.check}): {self.reason}"


class Score(NamedTuple):
    """A judge's, from 0 to 1, for a stretch of steps."""

    first: int
    last: int
    score: float
    reason: str


class Opening(Value):
    """The fixed start of a conversation."""

    system: str
    tools: tuple[ToolSpec, ...]


class Origin(Value):
    """Where a fork left its parent. The events before it are copies of the parent's."""

    dir: str
    step: int
    usd: float
    """What those steps cost."""
    changed: tuple[str, ...]
    """The settings in which the fork is another experiment."""
    new_model: bool
    """The conversation starts afresh."""
    new_refiner: bool
    """Refinements that had not landed are dropped."""


class _Event(Value):
    at: str


class Started(_Event):
    """A writer took the run up, for the first time or again."""

    kind: Literal["started"] = "started"
    format: int
    time: str
    code: str
    """The package's version and a hash of its code and prompts."""
    own_code: str = ""
    """The name and a hash of the user's file that has the game or the task."""
    settings: JsonObject
    spec: Spec
    milestones: tuple[str, ...]
    rom_hash: str | None
    warnings: tuple[str, ...] = ()
    """Of the ROM and its symbols."""
    origin: Origin | None = None
    """Only where a fork begins."""
    state_hash: str
    version: Version | None = None
    """The starting harness, the first time."""
    objectives: tuple[Objective, ...] = ()
    """Those that its bundle sets."""
    notes: tuple[str, ...] = ()
    """What was repaired or left out of an inherited harness."""
    demonstration: str = ""


class Observed(_Event):
    """A step began."""

    kind: Literal["observed"] = "observed"
    step: int
    place: Place
    text: str
    screen_text: str = ""
    landmarks: tuple[Landmark, ...] = ()
    frame: bytes | None = None


class Prompted(_Event):
    kind: Literal["prompted"] = "prompted"
    role: Role
    opening: Opening | None = None
    """Starts a new conversation."""
    message: User
    framed: bool = False
    """The message's image is the step's frame, which is not stored twice."""
    harness_version: int = 0
    """The conversation has been told of every edit up to this one."""
    shown: tuple[str, ...] = ()
    """The memories that the message holds."""
    said: tuple[Said, ...] = ()
    """By the pipeline of modules."""


class Replied(_Event):
    kind: Literal["replied"] = "replied"
    role: Role
    reply: Reply


class Called(_Event):
    kind: Literal["called"] = "called"
    role: Role
    call: Call
    outcome: Outcome


class Delegated(_Event):
    """A sub-agent was started, as that version defines it."""

    kind: Literal["delegated"] = "delegated"
    harness_version: int


class Reached(_Event):
    """The milestones of a step that a limit has cut short."""

    kind: Literal["reached"] = "reached"
    milestones: tuple[Milestone, ...]
    standing: Standing | None = None


class Stepped(_Event):
    kind: Literal["stepped"] = "stepped"
    step: int
    milestones: tuple[Milestone, ...] = ()
    standing: Standing | None = None
    seconds: float
    """Of play so far."""


class Refining(_Event):
    """A refinement fell due. With its window of steps, this is all that it may know."""

    kind: Literal["refining"] = "refining"
    round: int
    first: int
    last: int
    base: int
    observation: Observation
    objectives: tuple[Objective, ...]
    failures: tuple[Failure, ...]
    earlier: tuple[Failure, ...]
    uses: tuple[Use, ...]
    feedback: tuple[str, ...]
    """What went wrong with the last refinement."""
    cause: str = ""
    """Why it fell due, where that was not the count of steps."""
    proposer: str = "passes"
    """Who writes its edits."""
    rollbacks: tuple[Ruling, ...] = ()
    scores: tuple[Score, ...] = ()
    """Added on the way to the Refiner. The journal has the judge's replies."""


class Passed(_Event):
    """One of a refinement's passes ended. One that failed has no edits."""

    kind: Literal["passed"] = "passed"
    name: str
    edits: tuple[Edit, ...] = ()
    summary: str = ""
    error: str | None = None


class Refusal(NamedTuple):
    key: Key
    reason: str


class Revised(_Event):
    """Edits on their way to landing were looked over: some may be refused, and others added."""

    kind: Literal["revised"] = "revised"
    name: str
    author: Role
    """Of the edits that were looked over."""
    edits: tuple[Edit, ...] = ()
    refused: tuple[Refusal, ...] = ()
    summary: str = ""


class Tried(_Event):
    """An edit to a skill was tried in a copy of the game. Nothing of what it saw there is kept."""

    kind: Literal["tried"] = "tried"
    step: int
    presses: int
    rulings: tuple[Ruling, ...]


class Judged(_Event):
    """Edits on probation had their verdict after that step, or memories were reweighed."""

    kind: Literal["judged"] = "judged"
    step: int
    rulings: tuple[Ruling, ...]
    version: Version | None


class Refined(_Event):
    """A refinement's edits landed."""

    kind: Literal["refined"] = "refined"
    round: int
    step: int
    version: Version | None
    problems: tuple[str, ...] = ()
    """Passes that failed and edits that could not land."""
    proposal: Commit | None = None
    """In place of a version, where a person reviews the edits."""


class Verdict(Value):
    """On the proposal of a refinement."""

    round: int
    accept: bool
    force: bool = False
    """Accept it over entries that have changed since."""
    reason: str = ""


class Edited(_Event):
    """A person's edit or verdict was dealt with, after that step."""

    kind: Literal["edited"] = "edited"
    step: int
    version: Version | None = None
    verdict: Verdict | None = None
    refused: Commit | None = None
    problems: tuple[str, ...] = ()


class Fitted(_Event):
    """The model was given less or more harness, after that step."""

    kind: Literal["fitted"] = "fitted"
    step: int
    level: Level
    tools: tuple[str, ...]
    model_free: bool
    """It has lost the refinements to the rules."""
    reason: str
    version: Version | None = None
    """The expert's entries, and below its objectives."""
    objectives: tuple[Objective, ...] = ()


class Shared(_Event):
    """A version that another run committed to a shared harness came into force here."""

    kind: Literal["shared"] = "shared"
    version: Version


class Adapted(_Event):
    """New weights went live after that step."""

    kind: Literal["adapted"] = "adapted"
    step: int
    version: int
    """0 is the warm-up's, and N what iteration N trained."""
    name: str
    address: str


class RolledOut(_Event):
    """One of GEPA's rollouts ended."""

    kind: Literal["rolled_out"] = "rolled_out"
    first: int
    last: int
    harness_version: int
    score: float
    """From 0 to 1."""


class Checkpointed(_Event):
    """A snapshot of the game was stored. It only saves time: the inputs are the record."""

    kind: Literal["checkpointed"] = "checkpointed"
    file: str
    sha256: str
    step: int
    presses: int


class Ended(_Event):
    kind: Literal["ended"] = "ended"
    state: State
    reason: str
    seconds: float


Event = Annotated[
    Started
    | Observed
    | Prompted
    | Replied
    | Called
    | Delegated
    | Reached
    | Stepped
    | Refining
    | Passed
    | Revised
    | Tried
    | Judged
    | Refined
    | Edited
    | Fitted
    | Shared
    | Adapted
    | RolledOut
    | Checkpointed
    | Ended,
    Field(discriminator="kind"),
]


def version_in(event: Event) -> Version | None:
    """The commit that lands with this event."""
    if isinstance(event, Called):
        return event.outcome.version
    return event.version if isinstance(event, Started | Refined | Judged | Edited | Fitted | Shared) else None
