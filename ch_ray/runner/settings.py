"""All the settings of one run."""

from typing import Literal
from zlib import crc32

from pydantic import Field

from ch_ray.agent.settings import AgentSettings
from ch_ray.agent.tools.base import Rules
from ch_ray.envs.protocol import Spec
from ch_ray.envs.settings import EnvSettings
from ch_ray.harness.settings import HarnessSettings
from ch_ray.journal.events import Role
from ch_ray.models.settings import ModelSettings
from ch_ray.refiner.checks.settings import ChecksSettings
from ch_ray.refiner.settings import RefinerSettings
from ch_ray.runner.wandb import WandbSettings
from ch_ray.sandbox.settings import SandboxSettings
from ch_ray.values import UserPath, Value


class Limits(Value):
    """The first that is reached ends the run. Raise it, and the run continues."""

    steps: int | None = Field(None, ge=0)
    """Of the agent."""
    presses: int | None = Field(None, ge=0)
    """Exact: the call that reaches it is cut short."""
    calls: int | None = Field(None, ge=0)
    """Of all models and roles together."""
    hours: float | None = Field(None, ge=0)
    """Of play: outages, and the time between a stop and a resume, do not count."""
    usd: float | None = Field(5.0, ge=0)
    """No call starts once this is spent."""
    stalled_steps: int | None = Field(None, ge=1)
    """In a row with no new milestone, cell or text."""
    idle_steps: int | None = Field(100, ge=1)
    """In a row with no action taken, in a task."""


class OutageSettings(Value):
    """How a provider that is busy, down or out of reach is waited for."""

    hours: float = Field(12.0, ge=0)
    """After this long without a reply, the run stops, resumably."""
    first_seconds: float = Field(60.0, ge=0)
    """The same for a model that has never answered and names no time to wait: its address may be wrong."""
    backoff_seconds: float = Field(1.0, gt=0)
    """The first wait. It doubles, with jitter, up to 60 times this."""


class PoolSettings(Value):
    """How runs are packed onto troupes: one of each actor, on one node."""

    runs: int = Field(128, ge=1)
    """The most runs on one troupe."""
    cpus: float = Field(1.0, ge=0)
    """With `cluster=attach`, the CPUs that each troupe reserves."""
    gpus: int = Field(0, ge=0)
    """With `cluster=attach`, the GPUs that each troupe reserves for local weights."""
    wait_seconds: float = Field(60.0, ge=0)
    """How long a node that is large enough may take to join, unless an autoscaler (v2) is starting one."""


class RunSettings(EnvSettings):
    out: str | None = Field(None, min_length=1)
    """The run's folder. By default, a new one under runs/."""
    cluster: Literal["local", "attach", "inline"] = "local"
    """Start Ray on this machine, join a running Ray, or use one process and no Ray."""
    bootstrap: UserPath | None = None
    """A finished run or a bundle, ours or the authors', to start from; or a tree, whose router chooses."""
    player: Literal["model", "person", "mcp", "oracle", "random"] = "model"
    """Who takes the steps. `ch play` and `ch mcp` set it. `oracle` is Lantern's solver."""
    oracle_buttons: int = Field(1, ge=1)
    """The most that the oracle presses in a step, as a player or as a teacher."""
    model: ModelSettings = ModelSettings()
    harness: HarnessSettings = HarnessSettings()
    agent: AgentSettings = AgentSettings()
    refiner: RefinerSettings = RefinerSettings()
    checks: ChecksSettings = ChecksSettings()
    sandbox: SandboxSettings = SandboxSettings()
    limits: Limits = Limits()
    outage: OutageSettings = OutageSettings()
    wandb: WandbSettings = WandbSettings()
    pool: PoolSettings = PoolSettings()
    checkpoint_every: int = Field(1000, ge=1)
    """The presses between snapshots of the game."""
    stall_warning: int | None = Field(200, ge=1)
    """The run warns after this many steps with no new milestone, cell or text."""

    def rules(self, spec: Spec) -> Rules:
        who = f"{self.played} {self.world} {self.seed} {self.model.name} {self.harness.name}"
        mark = f"{crc32(who.encode()) % 0x10000:04x}_" if self.harness.share else ""
        return Rules(
            spec,
            self.agent,
            self.sandbox,
            self.harness.frozen,
            mark,
            typed=self.checks.trials or self.checks.templates,
        )

    @property
    def refiner_model(self) -> ModelSettings:
        return self.refiner.model or self.model

    @property
    def roles(self) -> dict[Role, ModelSettings]:
        """Those that a model plays in this run."""
        reads_scores = self.refiner.model_makes_passes and not self.refiner_model.terse
        roles: dict[Role, ModelSettings | None] = {
            "agent": self.model if self.player == "model" else None,
            "subagent": self.model if "execute_custom_subagent" in self.agent.tools else None,
            "refiner": self.refiner_model if self.refiner.needs_a_model else None,
            "reviewer": None if self.harness.frozen else self.checks.reviewer,
            "judge": self.checks.judge if reads_scores else None,
        }
        return {role: model for role, model in roles.items() if model}

    @property
    def models(self) -> list[ModelSettings]:
        """Each that the run uses, once."""
        return list(dict.fromkeys(self.roles.values()))
