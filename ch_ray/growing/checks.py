"""Every mistake in a tree's plan that shows before anything is started or written."""

from ch_ray.checks import check, check_role
from ch_ray.errors import UsageError
from ch_ray.runner.continuity import changes, own_changes, refuse_changes
from ch_ray.runner.settings import Limits
from ch_ray.runner.vetting import check_game
from ch_ray.trinity.archive import Archive, Plan

_MAY_CHANGE = (
    "trinity.rounds",
    "trinity.usd",
    "trinity.at_once",
    "trinity.train",
    "trinity.unseen",
    "trinity.tree",
    "*.attempts",
    "evolver.shown",
    "evolver.steps",
    "explorer.retries",
)
"""They say for how long, and how large a request is. Tasks are compared by name, and the tree is frozen."""
_OF_A_ROLE = {"evolver": "evolver.*", "creator": "creator.*", "router": "router.model*"}
_OF_THE_PLAN = ("task", "bootstrap")


def check_plan(plan: Plan, *, need_key: bool = True) -> None:
    """Raises `UsageError`."""
    loop, cast = plan.settings.trinity, plan.cast
    first, *others = (plan.run_of(task, 0) for task in (plan.train | plan.unseen).values())
    check(first, need_key=need_key)
    for run in others:
        check_game(run, None, to_play=need_key)
    if (loop.modules or plan.tree is None) and "evolver" not in cast:
        raise UsageError("With player=random, evolver.model must name a model.")
    if plan.settings.router.method == "model" and "router" not in cast:
        raise UsageError("With player=random, give router.model or router.method=nearest.")
    for role, model in cast.items():
        check_role(role, model, need_key=need_key)


def check_same_tree(before: Archive, plan: Plan) -> None:
    """A role's settings may be corrected until it has answered, and any other until an episode has begun."""
    folder, old = before.folder, before.plan
    if not folder.list("runs"):
        return
    silent = [own for role, own in _OF_A_ROLE.items() if not folder.list(f"calls/{role}/journal")]
    changed = list(own_changes(old.settings, plan.settings, [*_MAY_CHANGE, *silent]).values())
    changed += (said for key, said in changes(old.explorer, plan.explorer).items() if key not in _OF_THE_PLAN)
    changed += (
        f"limits.{name} was {was} and is now {now}"
        for name in Limits.model_fields
        if (was := getattr(old.explorer.limits, name)) != (now := getattr(plan.explorer.limits, name))
    )
    for split, was, now in (("train", old.train, plan.train), ("unseen", old.unseen, plan.unseen)):
        changed += [f"trinity.{split} was [{','.join(was)}]"] * (list(was) != list(now))
    refuse_changes(folder, changed)
