"""The parts of a harness. Fields have the names that the paper's authors gave them."""

import ast
import re
import warnings
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from ch_ray.harness.interface import Example, Types
from ch_ray.values import Strings, Value

Kind = Literal["prompt", "subagent", "skill", "memory", "module"]
PLURALS: dict[Kind, str] = {
    "subagent": "subagents",
    "skill": "skills",
    "memory": "memories",
    "module": "modules",
}
SCRIPTS: tuple[Kind, ...] = ("skill", "module")
"""The kinds whose long text is Python."""
ModuleClass = Literal["perception", "memory", "reasoning", "planning", "orchestration", "loop"]
"""The six of The Trinity, in the order in which they run."""

NEUTRAL = 3
"""The confidence that a memory starts with."""


def _plain(name: str) -> str:
    if not name.isprintable() or name != name.strip():
        raise ValueError("an id is printable text with no space at either end")
    return name


Body = Annotated[str, AfterValidator(lambda text: re.sub("\r\n?", "\n", text).lstrip("\ufeff"))]
"""A long text, with the one kind of line end that survives being a file."""


class Prompt(Value):
    kind: Literal["prompt"] = "prompt"
    text: Body
    pinned: bool = False


class Keyed(Value):
    """What skills, sub-agents, memories and modules have in common."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    body_field: ClassVar[str]
    """The one long text, which a bundle and a diff show as it is."""

    id: Annotated[str, Field(min_length=1, max_length=80), AfterValidator(_plain)]
    title: str = ""
    path: str = Field("", description="A category, such as navigation/caves.")
    importance: int = Field(3, ge=1, le=5, description="From 1 to 5. Higher is shown sooner.")
    source: str = ""
    """Who first wrote it."""
    origin: str = ""
    """The run or bundle that it was first inherited from."""
    pinned: bool = False
    """Only a person may change it."""

    @property
    def body(self) -> str:
        text: str = getattr(self, self.body_field)
        return text

    @property
    def summary(self) -> str:
        """What a list of entries says of this one."""
        raise NotImplementedError

    @property
    def keywords(self) -> str:
        """The text by which a search finds it."""
        return f"{self.id} {self.title} {self.path} {self.summary}"


class Memory(Keyed):
    body_field = "content"

    kind: Literal["memory"] = "memory"
    content: Body = Field(min_length=1)
    location: str | None = Field(None, description="The map that it concerns. It is recalled there.")
    coordinates: tuple[int, ...] | None = Field(None, min_length=2, max_length=2, description="[x, y]")
    tags: Strings = ()
    confidence: int | None = Field(None, ge=1, le=5)
    """Kept by `checks.confidence`, and by no model."""

    @property
    def summary(self) -> str:
        where = " ".join(str(part) for part in (self.location, self.coordinates) if part)
        trust = "" if self.confidence in (None, NEUTRAL) else f"(confidence {self.confidence} of 5) "
        title = f"{self.title}: " if self.title else ""
        return f"{trust}{title}{self.content}{f' [{where}]' if where else ''}"

    @property
    def keywords(self) -> str:
        return " ".join((super().keywords, *self.tags))


class Skill(Keyed):
    body_field = "code"

    kind: Literal["skill"] = "skill"
    name: str = ""
    description: str = Field("", description="When to use it, and its args. Or the advice itself.")
    code: Body = Field("", description="A Python script. Empty for a skill that is advice only.")
    effectiveness: Literal["low", "medium", "high"] = "medium"
    takes: Types = Field(default_factory=dict)
    examples: tuple[Example, ...] = ()

    @property
    def summary(self) -> str:
        takes = ", ".join(f"{name}: {kind}" for name, kind in self.takes.items())
        lead = "(advice) " if not self.code.strip() else f"({takes}) " if takes else ""
        return lead + (self.description or self.name or self.title)

    @property
    def keywords(self) -> str:
        return f"{super().keywords} {self.name}"


class Subagent(Keyed):
    body_field = "system_instructions"

    kind: Literal["subagent"] = "subagent"
    name: str = ""
    description: str = Field("", description="When to call it.")
    handler_type: Literal["one_step", "looping"] = Field(
        "looping", description="one_step replies once; looping plays on until it replies with no call."
    )
    max_turns: int = Field(25, ge=1)
    available_tools: Strings | None = Field(
        None, description="The tools that it may call. If left out: pressing, looking and run_skill."
    )
    system_instructions: Body = ""
    directive: str = Field("", description="Its job when the caller gives none.")
    return_condition: str = Field("", description="When it should hand back.")

    @property
    def summary(self) -> str:
        return self.description or self.name or self.title or self.system_instructions

    @property
    def keywords(self) -> str:
        return f"{super().keywords} {self.name}"


class Module(Keyed):
    """A function from what the player has seen to advice. It has no tools, so it cannot reach the game."""

    body_field = "code"

    kind: Literal["module"] = "module"
    module_class: ModuleClass
    description: str = Field("", description="What it does.")
    prompt: Body = Field("", max_length=12_000, description="Tells the player how to use what it says.")
    replaces_observation: bool = Field(False, description="Its text is sent in place of the observation.")
    needs: Strings = Field((), description="Keys of the state without which the pipeline passes it over.")
    takes: Types = Field(default_factory=dict, max_length=64, description="Its args, and their types.")
    gives: Types = Field(default_factory=dict, max_length=64, description="Its result's keys and types.")
    examples: tuple[Example, ...] = Field((), max_length=20, description="They are run at every commit.")
    code: Body = Field("", description="A Python script that reads `args` and sets `result`.")

    @model_validator(mode="after")
    def _keeps_to_its_class(self) -> Self:
        for name, privileged in (("carry", "memory"), ("proposed", "loop")):
            if name in self.takes and self.module_class != privileged:
                raise ValueError(f"only a {privileged} module may take `{name}`")
        if (carry := self.takes.get("carry", "any")) != "any" and not carry.endswith("?"):
            raise ValueError(f"`carry` is null at first, so its type is `{carry}?`")
        if self.replaces_observation and self.module_class == "loop":
            raise ValueError("a loop module runs after the observation is sent, so it cannot replace it")
        return self

    @property
    def summary(self) -> str:
        return f"({self.module_class}) {self.description or self.title or self.prompt}".rstrip()


Entry = Annotated[Prompt | Subagent | Skill | Memory | Module, Field(discriminator="kind")]
CLASSES: dict[Kind, type[Subagent | Skill | Memory | Module]] = {
    "subagent": Subagent,
    "skill": Skill,
    "memory": Memory,
    "module": Module,
}


def checked_fields(kind: Kind) -> tuple[str, ...]:
    """Those that only the checks give a meaning. A model hears of them only where they are in use."""
    return ("takes", "examples") if kind == "skill" else ("confidence",) if kind == "memory" else ()


def idle_fields(entry: Keyed, kind: Kind) -> set[str]:
    return {name for name in checked_fields(kind) if not getattr(entry, name)}


def body_of(entry: Entry | None) -> str | Prompt | None:
    """What an entry says or does, to compare with another's. A new title or importance leaves it equal."""
    return entry.body if isinstance(entry, Keyed) else entry


def is_skill_data(entry: Keyed | Prompt | None) -> bool:
    """What a skill stores with the least importance is its own data, and no model is shown it unasked."""
    return isinstance(entry, Keyed) and (entry.source, entry.importance) == ("skill", 1)


def only_confidence_differs(old: Entry | None, new: Entry | None) -> bool:
    if not (isinstance(old, Memory) and isinstance(new, Memory)):
        return False
    return old != new and old.model_copy(update={"confidence": new.confidence}) == new


def syntax_fault(code: str) -> str | None:
    """Parsing runs none of the code."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except SyntaxError as error:
        return f"SyntaxError on line {error.lineno}: {error.msg}"
    except (ValueError, RecursionError, MemoryError) as error:
        return f"{type(error).__name__}: {error}"
    return None
