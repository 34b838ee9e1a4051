"""Runs one module in the sandbox, with no tools, and holds its result to its interface and its class."""

import json
import threading
from concurrent.futures import CancelledError
from functools import lru_cache
from hashlib import sha256

from ch_ray.agent.settings import AgentSettings
from ch_ray.harness.entries import Module, ModuleClass
from ch_ray.harness.interface import misfit
from ch_ray.sandbox.protocol import Script
from ch_ray.sandbox.sandbox import SANDBOXES, Sandbox, leave_sandbox
from ch_ray.sandbox.settings import SandboxSettings
from ch_ray.values import Json, JsonObject, shorten

_RESERVED = {"text": "string?", "withhold": "boolean?", "actions": "array?", "tools": "array?"}
_PRIVILEGES: dict[str, ModuleClass] = {"carry": "memory", "withhold": "loop"}
_LONGEST_REMEMBERED = 8192


class ModuleError(Exception):
    """The module is skipped, and the message says why."""


class Workshop:
    """It takes a sandbox only when a module first runs. That is never the one beside the game."""

    def __init__(self, limits: SandboxSettings, settings: AgentSettings) -> None:
        self._limits = limits
        self._settings = settings
        self._sandbox: Sandbox | None = None
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def run(self, module: Module, args: JsonObject) -> JsonObject | None:
        """None where it has nothing to say. Equal args give an equal result. Raises `ModuleError`."""
        if fault := misfit(module.takes, args):
            raise ModuleError(f"Its args do not fit `takes`: {fault}.")
        if (result := self._result(Script(name=module.id, code=module.code, args=args, seed=0))) is None:
            return None
        if not isinstance(result, dict):
            shown = shorten(json.dumps(result), 60)
            raise ModuleError(f"Its result is {shown}, and should be an object such as {{'text': ...}}.")
        if fault := self._fault(module, result):
            raise ModuleError(f"Its result cannot be used: {fault}.")
        return result

    def close(self) -> None:
        self._closing.set()
        with self._lock:
            if self._sandbox:
                leave_sandbox(self._limits)
            self._sandbox = None

    def _result(self, script: Script) -> Json:
        key = sha256(json.dumps([script.code, script.args, self._limits.model_dump()]).encode()).digest()
        if slot := _slot(key):
            known: Json = json.loads(slot[0])
            return known
        verdict = self._open().run(script, {}, self._closing)
        if verdict.error:
            raise ModuleError(verdict.error)
        if len(text := json.dumps(verdict.result)) <= _LONGEST_REMEMBERED:
            slot.append(text)
        return verdict.result

    def _open(self) -> Sandbox:
        with self._lock:
            if self._closing.is_set():
                raise CancelledError
            self._sandbox = self._sandbox or SANDBOXES.enter(self._limits)
            return self._sandbox

    def _fault(self, module: Module, result: JsonObject) -> str | None:
        for name, privileged in _PRIVILEGES.items():
            if name in result and module.module_class != privileged:
                return f"only a {privileged} module may give `{name}`"
        rest = {name: value for name, value in result.items() if name != "carry"}
        reserved = _RESERVED if module.module_class in ("orchestration", "loop") else {"text": "string?"}
        return (
            misfit(module.gives, result)
            or misfit(reserved, result)
            or _excess("its carry", result.get("carry"), self._settings.carry_kb, "carry_kb")
            or _excess("it", rest, self._settings.result_kb, "result_kb")
        )


@lru_cache(maxsize=4096)
def _slot(call: bytes) -> list[str]:
    """For a call's result: it costs a process, and a harness is scored on the same instances many times."""
    return []


def _excess(subject: str, value: Json, limit_kb: int, setting: str) -> str | None:
    size = len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())
    over = size > limit_kb * 1024
    return (
        f"{subject} has {size:,} bytes, over the limit of {limit_kb} KB (agent.{setting})" if over else None
    )
