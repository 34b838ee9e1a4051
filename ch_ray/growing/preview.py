"""`ch trinity run --dry-run`: the tree, and the most that a round plays and asks."""

from collections.abc import Iterator, Sequence

from ch_ray.growing.launch import plan_for
from ch_ray.journal.folder import open_folder
from ch_ray.journal.tree import stored_tree_status
from ch_ray.models.catalog import missing_keys
from ch_ray.trinity.archive import Plan
from ch_ray.trinity.tree import Node, Tree


def preview_tree(words: Sequence[str]) -> str:
    plan = plan_for(words, need_key=False)
    loop = plan.settings.trinity
    lines = [f"{role.capitalize():<12}{model.name}" for role, model in plan.cast.items()]
    lines.append(f"Tasks       {len(plan.train)} to train on, {len(plan.unseen)} unseen")
    if plan.tree:
        lines += [*_drawn(plan.tree, plan.tree.nodes[0], 0), *_work(plan, plan.tree)]
    else:
        episodes = len(plan.train) * plan.settings.explorer.training
        lines.append(f"Tree        to be induced, from {episodes:,} episodes and {len(plan.train) + 1} calls")
    limit = "none" if loop.usd is None else f"it stops, resumably, at trinity.usd={loop.usd:g}"
    lines += [f"Rounds      {loop.rounds}, after scoring the base", f"Budget      {limit}"]
    if (out := plan.explorer.out) and (status := stored_tree_status(open_folder(out))).episodes:
        lines.append(f"It would continue after {status.episodes:,} episodes, with ${status.usd:.2f} spent.")
    return "\n".join([*lines, *dict.fromkeys(missing_keys(plan.cast.values()))])


def _drawn(tree: Tree, node: Node, depth: int) -> Iterator[str]:
    name = "  " * depth + node.id.rpartition(".")[2]
    yield f"{'' if depth else 'Tree':<12}{name}{': ' * bool(node.tasks)}{', '.join(node.tasks)}"
    for child in tree.children(node):
        yield from _drawn(tree, child, depth + 1)


def _work(plan: Plan, tree: Tree) -> Iterator[str]:
    settings = plan.settings
    counts, loop, changes = settings.explorer, settings.trinity, settings.evolver.changes
    nodes = [node for node in tree.nodes if node.tasks or node.parent] if loop.modules else []
    worlds = (counts.screening + counts.learning * (1 + changes)) * (loop.practice == "worlds")
    growing = sum(len(tree.under(node)) * counts.training * (1 + changes) + worlds for node in nodes)
    each = counts.evaluation + (counts.preparation + counts.evaluation) * loop.skills
    scoring = (len(plan.train) + len(plan.unseen)) * each * (len(tree.candidates) if counts.rivals else 1)
    yield f"A round     about {growing:,} episodes to grow, and at most {scoring:,} to score"
    if counts.rivals and tree.candidates[1:]:
        yield f"            explorer.rivals=false scores with {scoring // len(tree.candidates):,}"
