"""The host's audit. It believes only what it has replayed, and gives the same answer every time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from random import Random
from statistics import fmean

from ch_ray.envs.protocol import Observation, Place, Spec
from ch_ray.envs.tasks.chance import random_action
from ch_ray.envs.tasks.generated import World, WorldError
from ch_ray.envs.tasks.generated.engine import CrashError, Engine, Outcome, Trip, View
from ch_ray.sandbox.sandbox import Sandbox
from ch_ray.trinity.worlds.design import AuditSettings, Design, Flaw, Specimen
from ch_ray.trinity.worlds.effort import Effort
from ch_ray.trinity.worlds.likeness import copied
from ch_ray.trinity.worlds.shapes import misshapen
from ch_ray.values import shorten

Route = tuple[str, ...]

_GIVEN_KEYS = ("text", "brief", "state_text", "feedback", "refused", "history", "actions_left", "done")
"""What every task's state has, with no help from the world."""
_UNBOUNDED = 1000
_SPELLINGS = 500
_DETOUR_SEEDS, _DETOURS = 4, 12
_ROTE_ROUTES = 6


class RefusalError(Exception):
    def __init__(self, check: Flaw, reason: str) -> None:
        super().__init__(reason)
        self.check = check


def audit(
    world: World,
    design: Design,
    specimens: Sequence[Specimen],
    settings: AuditSettings,
    sandbox: Sandbox,
    *,
    axes: bool = True,
) -> Effort:
    """Raises `RefusalError` for the first check that the world fails."""
    try:
        trial = _Trial(world, settings, sandbox)
        trial.shows(design.keys)
        trial.is_shaped_like(specimens, design.keys)
        trial.is_not_won_idly()
        trial.is_won(trial.rules.budget)
        trial.repeats()
        trial.is_lost()
        trial.is_won_roundabout()
        trial.copies_none_of(specimens)
        for name in world.axes if axes else ():
            _check_axis(world, name, settings, sandbox)
        trial.is_not_won_by_rote()
        trial.is_not_won_by_chance()
    except CrashError as error:
        raise RefusalError("crash", f"Its code failed.\n{error}") from None
    except WorldError as error:
        raise RefusalError("form", f"It breaks the contract: {error}.") from None
    return trial.effort()


def _check_axis(world: World, name: str, settings: AuditSettings, sandbox: Sandbox) -> None:
    axis, efforts = world.axes[name], []
    for value in (axis.easiest, axis.hardest):
        try:
            trial = _Trial(world.tuned({name: value}), settings, sandbox)
            # A level that the budget does not allow is no fault: it is only never admitted.
            trial.is_won(_UNBOUNDED)
            efforts.append(trial.effort())
        except (WorldError, RefusalError) as error:
            raise RefusalError("axes", f"It does not work with {name} at {value}. {error}") from None
    easy, hard = efforts
    if not hard.exceeds(easy):
        raise RefusalError(
            "axes",
            f"{name} is not harder when {axis.harder}: at {axis.easiest} {easy}, "
            f"and at {axis.hardest} {hard}.",
        )


class _Trial:
    """One world at one level."""

    def __init__(self, world: World, settings: AuditSettings, sandbox: Sandbox) -> None:
        self._engine, self._settings = Engine(world, sandbox), settings
        self.rules = self._engine.rules
        self._seeds = range(settings.instances)
        starts = self._engine.play(
            Trip(seed=seed, budget=0, then="solve", watched="last") for seed in self._seeds
        )
        self._firsts: list[View] = [each.view for each in starts if each.view]
        self._routes = [each.route for each in starts]

    def shows(self, keys: Sequence[str]) -> None:
        given = {*_GIVEN_KEYS, *(["actions"] if self.rules.actions else [])}
        for view in self._firsts:
            if lacking := [key for key in keys if key not in given and key not in view.state]:
                raise RefusalError("state", f"observe() lacks keys of the design: {', '.join(lacking)}.")
            legal = view.state.get("legal_actions", [])
            if not (
                isinstance(legal, list) and all(isinstance(e, str) and self.rules.allows(e) for e in legal)
            ):
                raise RefusalError(
                    "state", "legal_actions must be a list of actions that the world declares."
                )

    def is_shaped_like(self, specimens: Sequence[Specimen], keys: Sequence[str]) -> None:
        """Also after an action, since a record of what was tried begins empty."""
        real = [each.state for each in specimens]
        keys = [key for key in keys if key not in _GIVEN_KEYS and any(key in each for each in real)]
        if not keys:
            return
        trips = (Trip(seed=seed, budget=1, then="wander", watched="last") for seed in self._seeds)
        views = [*self._firsts, *(each.view for each in self._engine.play(trips, self._pool) if each.view)]
        for key in keys:
            if fault := misshapen(key, (view.state for view in views), real):
                raise RefusalError("state", f"In observe(), {fault}.")

    def is_not_won_idly(self) -> None:
        idle = [seed for seed, view in enumerate(self._firsts) if view.won]
        idle += [seed for seed, each in enumerate(self._wanderings) if each.won and not each.actions]
        if idle:
            raise RefusalError("idle", f"Seed {idle[0]} is won before any action.")

    def is_won(self, budget: int) -> None:
        outcomes = self._replay(enumerate(self._routes), budget)
        for seed, (route, outcome) in enumerate(zip(self._routes, outcomes, strict=True)):
            if fault := self._fault_in(route, outcome):
                said = shorten(str(list(route)), 300)
                raise RefusalError("winning", f"On seed {seed}, solve() gives {said}, but {fault}.")
        self._routes = [each.actions for each in outcomes]

    def repeats(self) -> None:
        """The second time in another order and with other entropy, as an episode that is played alone has."""
        routes = [*enumerate(self._routes), *((seed, self._wanderings[seed].actions) for seed in range(8))]
        trips = [
            Trip(seed=seed, budget=self.rules.budget, actions=route, watched="throughout")
            for seed, route in routes
        ]
        again = self._engine.play(trips[::-1], entropy=1)[::-1]
        for trip, first, second in zip(trips, self._engine.play(trips), again, strict=True):
            if first != second:
                raise RefusalError(
                    "determinism",
                    f"Two replays of seed {trip.seed} differ. Draw only on `rng`.",
                )

    def is_lost(self) -> None:
        losing = [(seed, each.actions) for seed, each in enumerate(self._wanderings) if not each.won]
        if all(each.won for each in self._replay(losing[:3])):
            raise RefusalError("losing", f"None of {len(self._wanderings)} random episodes was lost.")

    def is_won_roundabout(self) -> None:
        """A verifier must judge the goal, and not the way to it."""
        for seed in range(_DETOUR_SEEDS):
            routes = [route for route in self._detours(seed) if len(route) > len(self._routes[seed])]
            for route, outcome in zip(routes, self._replay((seed, route) for route in routes), strict=True):
                if not self._fault_in(route, outcome) and len(outcome.actions) > len(self._routes[seed]):
                    return
        raise RefusalError(
            "detour",
            "No longer route was found that wins too. After a needless but legal action a win must still be "
            "possible within BUDGET, and solve() must find it from there.",
        )

    def copies_none_of(self, specimens: Sequence[Specimen]) -> None:
        texts = [view.text for view in self._firsts]
        if what := copied(self._engine.world.text, texts, self._routes, specimens):
            raise RefusalError("copy", f"It has a real task's {what}. Make your own from `rng`.")

    def is_not_won_by_rote(self) -> None:
        repeated = [
            (action,) * self.rules.budget for action in dict.fromkeys(each[0] for each in self._routes)
        ]
        commonest = sorted(dict.fromkeys(self._routes), key=self._routes.count, reverse=True)
        routes = [*repeated[:_ROTE_ROUTES], *commonest[:_ROTE_ROUTES]]
        outcomes = iter(self._replay((seed, route) for route in routes for seed in self._seeds))
        for route in routes:
            if (share := fmean([next(outcomes).won for _ in self._seeds])) > self._settings.most_by_rote:
                said = shorten(", ".join(route), 200)
                raise RefusalError(
                    "rote", f"The same actions win {share:.0%} of seeds, with no looking: {said}."
                )

    def is_not_won_by_chance(self) -> None:
        share, most = fmean(each.won for each in self._wanderings), self._settings.most_by_chance
        if share > most:
            raise RefusalError("chance", f"Random play wins {share:.0%} of episodes, and may win {most:.0%}.")

    def effort(self) -> Effort:
        losses = [not each.won for each in self._wanderings]
        return Effort([*map(len, self._routes)], losses, [len(view.text) for view in self._firsts])

    @cached_property
    def _pool(self) -> Sequence[str]:
        spec = Spec(name="", kind="task", goal="", guide="", pattern=self.rules.pattern)
        nothing, dice = Observation(place=Place(""), text="", brief="", state={}), Random(0)
        return self.rules.actions or [random_action(spec, nothing, dice) for _ in range(_SPELLINGS)]

    @cached_property
    def _wanderings(self) -> list[Outcome]:
        seeds = range(self._settings.random_episodes)
        return self._engine.play(
            (Trip(seed=seed, budget=self.rules.budget, then="wander") for seed in seeds), self._pool
        )

    def _detours(self, seed: int) -> Iterator[Route]:
        """One stray action, and then the world's advice, the rest of the route, or the route anew."""
        route, dice = self._routes[seed], Random(seed)
        strays = [(dice.randrange(len(route)), dice.choice(self._pool)) for _ in range(_DETOURS)]
        strays += [(0, each) for each in self._wanderings[seed].actions[:1]]
        trips = [
            Trip(seed=seed, budget=self.rules.budget, actions=(*route[:at], action), then="try")
            for at, action in strays
        ]
        for (at, _), trip, outcome in zip(strays, trips, self._engine.play(trips), strict=True):
            yield from (trip.actions + rest for rest in dict.fromkeys((outcome.route, route[at:], route)))

    def _replay(self, routes: Iterable[tuple[int, Route]], budget: int | None = None) -> list[Outcome]:
        return self._engine.play(
            Trip(seed=seed, budget=budget or self.rules.budget, actions=route) for seed, route in routes
        )

    def _fault_in(self, route: Route, outcome: Outcome) -> str | None:
        """Why a player who took this route would not have won."""
        if unknown := [action for action in outcome.actions if not self.rules.allows(action)]:
            return f"{shorten(unknown[0], 60)!r} is not an action that the world declares"
        if outcome.objections:
            return shorten(outcome.objections[0], 200)
        if outcome.won:
            return None
        if outcome.lost:
            return f"the episode is lost after {len(outcome.actions)} actions"
        return "that is over BUDGET" if len(outcome.actions) < len(route) else "won() is false after that"
