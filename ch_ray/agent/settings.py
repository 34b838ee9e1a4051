"""What the agent is offered, and the limits of one step."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from ch_ray.values import Value

ToolName = Literal[
    "press_buttons",
    "get_game_state",
    "get_map_data",
    "run_skill",
    "run_code",
    "execute_custom_subagent",
    "process_skill",
    "process_memory",
    "process_subagent",
    "process_prompt",
    "process_trajectory_history",
    "replan_objectives",
    "complete_direct_objective",
]


class AgentSettings(Value):
    tools: tuple[ToolName, ...] = Field(get_args(ToolName), min_length=1)
    """The tools on offer. In a task, `press_buttons` stands for `act`."""
    buttons: int = Field(200, ge=1)
    """The most buttons in one `press_buttons` call."""
    result_kb: int = Field(16, ge=1)
    """A longer tool result is cut, with a note."""
    subagent_turns: int = Field(50, ge=1)
    """The most turns of one sub-agent, whatever its `max_turns`."""
    subagent_depth: int = Field(3, ge=1, le=20)
    """How deep sub-agents may call sub-agents."""
    shown: int = Field(20, ge=0)
    """Of each kind of entry, how many a new conversation lists."""
    recalled: int = Field(3, ge=0)
    """At each step, this many of the most relevant memories are added if they have not been shown."""
    recap: int = Field(15, ge=0, le=500)
    """How many past steps a new conversation recounts."""
    flawed_replies: int = Field(10, ge=1)
    """This many empty, blocked or broken replies in a row stop the run."""
    modules: Literal["pipeline", "call", "ignore"] = "pipeline"
    """The harness's modules run around every step, or when the model calls one, or never."""
    module_calls: int = Field(2, ge=1)
    """With `agent.modules=call`, how many the model may make before each action."""
    withholds: int = Field(2, ge=0)
    """How many calls modules may refuse before each action. The next goes through."""
    carry_kb: int = Field(256, ge=1, le=2048)
    """The size of one memory module's state."""
    stateless: bool = False
    """Every step is a new conversation with one message, so that equal situations give equal requests."""

    @model_validator(mode="after")
    def _reads_what_it_calls(self) -> Self:
        if self.stateless and self.modules == "call":
            raise ValueError(
                "a stateless agent would never see a module's answer; use agent.modules=pipeline"
            )
        return self

    @property
    def runs_code(self) -> bool:
        return "run_skill" in self.tools or "run_code" in self.tools
