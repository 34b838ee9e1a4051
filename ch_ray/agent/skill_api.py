"""The `tools` that a script is given, with the names and answers that the authors' skills expect."""

import base64
import random
import threading
from collections.abc import Callable, Mapping
from functools import partial

from pydantic import TypeAdapter, ValidationError

from ch_ray.agent.actions import read_buttons
from ch_ray.agent.tools.base import BadCallError, Rules
from ch_ray.envs.protocol import IllegalActionError, Observation
from ch_ray.sandbox.protocol import Abort, Script, Verdict
from ch_ray.sandbox.sandbox import Sandbox
from ch_ray.values import Json, JsonObject, Strings

RELAYED = ("process_memory", "complete_direct_objective")
_TAKES = {"press_buttons": ("buttons", "*"), "act": ("action", "*"), "run_skill": ("skill_id", "args", "*")}
_DEPTH = 4
_STRINGS: TypeAdapter[tuple[str, ...]] = TypeAdapter(Strings)


class SkillApi:
    """Serves one script. Without `act` and `relay` it may only look."""

    def __init__(
        self,
        rules: Rules,
        look: Callable[[bool], Observation],
        act: Callable[[str], None] | None = None,
        relay: Callable[[str, JsonObject], Json] | None = None,
        chart: Callable[[], JsonObject | None] | None = None,
    ) -> None:
        """`chart` gives the same as `look` does of the map, but sooner."""
        self._chart = chart or (lambda: look(False).map)
        self._rules = rules
        self._look = look
        self._act = act
        self._relay = relay
        self._refusals: dict[str, None] = {}

    def run(self, sandbox: Sandbox, script: Script, cancel: threading.Event) -> Verdict:
        """A script may pass over a refusal, so the verdict's output repeats the first few."""
        verdict = self._run(sandbox, script, cancel, depth=1)
        notes = "".join(f"[{refusal}]\n" for refusal in self._refusals)
        return verdict.model_copy(update={"output": notes + verdict.output})

    def _run(self, sandbox: Sandbox, script: Script, cancel: threading.Event, depth: int) -> Verdict:
        seeds = random.Random(script.seed)

        def run_skill(arguments: JsonObject) -> Json:
            assert self._relay
            name, args = _first(arguments, "skill_id"), arguments.get("args") or {}
            if not (isinstance(name, str) and isinstance(args, dict)):
                raise BadCallError("Call it as run_skill(skill_id='...', args={...}).")
            if depth == _DEPTH:
                raise BadCallError(f"Skills may call skills only {_DEPTH} deep.")
            if not isinstance(code := self._relay("run_skill", {"skill_id": name}), str):
                return code
            inner = self._run(
                sandbox,
                Script(name=name, code=code, args=args, seed=seeds.getrandbits(31)),
                cancel,
                depth + 1,
            )
            if inner.error:
                raise Abort(f"It called skill {name}, which failed:\n{inner.error}")
            return {"success": True, "result": inner.result, "output": inner.output}

        tools = {**self._tools(), **({"run_skill": run_skill} if self._relay else {})}
        return sandbox.run(
            script, {name: partial(self._answer, name, tool) for name, tool in tools.items()}, cancel
        )

    def _tools(self) -> Mapping[str, Callable[[JsonObject], Json]]:
        game = self._rules.spec.kind == "game"
        return {
            "press_buttons" if game else "act": self._press if game else self._act_once,
            "get_game_state": self._state,
            **({"get_map_data": self._map} if game else {}),
            **{name: partial(self._relay, name) for name in RELAYED if self._relay},
        }

    def _answer(self, name: str, tool: Callable[[JsonObject], Json], arguments: JsonObject) -> Json:
        # The authors' skills pass arguments that mean nothing here, so the call goes ahead.
        if name not in RELAYED and (unknown := sorted(set(arguments) - {*_TAKES.get(name, ()), "reasoning"})):
            self._note(f"{name} does not take {', '.join(unknown)}, which had no effect")
        try:
            answer = tool(arguments)
        except (BadCallError, IllegalActionError) as error:
            answer = {"success": False, "error": str(error)}
        if isinstance(answer, dict) and not answer.get("success") and arguments.get("action") != "read":
            self._note(f"{name} was refused: {answer.get('error') or answer.get('results')}")
        return answer

    def _note(self, text: str) -> None:
        if len(self._refusals) < 3:
            self._refusals[text[:500]] = None

    def _press(self, arguments: JsonObject) -> Json:
        try:
            asked = _STRINGS.validate_python(_first(arguments, "buttons"))
        except ValidationError:
            raise BadCallError("Call it as press_buttons(buttons=['UP', 'A']).") from None
        buttons = read_buttons(asked, self._rules)
        for button in buttons:
            self._take(button)
        return {"success": True, "buttons_queued": [*buttons], "reasoning": arguments.get("reasoning", "")}

    def _act_once(self, arguments: JsonObject) -> Json:
        if not isinstance(action := _first(arguments, "action"), str | int):
            raise BadCallError("Call it as act(action='...').")
        self._take(str(action))
        state = self._look(False).state
        verdict = (
            {"success": False, "error": state["feedback"]} if state.get("refused") else {"success": True}
        )
        return {**verdict, **state}

    def _take(self, action: str) -> None:
        if self._act is None:
            raise Abort(
                "run_code may look but not press or act. Store it with process_skill, and use run_skill."
            )
        self._act(action)

    def _state(self, _: JsonObject) -> Json:
        observation = self._look(True)
        screenshot = base64.b64encode(observation.frame or b"").decode()
        return {"success": True, **observation.state, "screenshot_base64": screenshot}

    def _map(self, _: JsonObject) -> Json:
        if (data := self._chart()) is None:
            raise BadCallError("There is no map on this screen.")
        return {"success": True, **data}


def _first(arguments: JsonObject, name: str) -> Json:
    """The argument of that name, or else the positional ones, which the sandbox puts under `*`."""
    positional = arguments.get("*")
    if not isinstance(positional, list):
        return arguments.get(name)
    if name in arguments:
        raise BadCallError(f"{name} was given twice, by name and by position.")
    return positional[0] if len(positional) == 1 else positional
