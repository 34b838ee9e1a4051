"""Score a Lantern run against the oracles: its navigation skills, its battle decisions, and its presses.

It plays the run's presses again and needs no model. docs/results.md gives the method.

example:
  ch score runs/a --json
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ch_ray.cli.arguments import add_folder, add_json
from ch_ray.report.scores.results import BattleScore, PressScore, Scores, SkillScore


def declare(parser: ArgumentParser) -> None:
    add_folder(parser)
    add_json(parser)


def execute(arguments: Namespace) -> None:
    from ch_ray.cli.words import say
    from ch_ray.report.cache import Cache
    from ch_ray.report.scores.scoring import score_run

    scores = Cache(arguments.dir, Scores).get_or(lambda: score_run(arguments.dir))
    if arguments.json:
        print(scores.model_dump_json(indent=2, ensure_ascii=True))
        return
    navigation = scores.notes or _navigation(scores.navigation)
    say("\n\n".join(map("\n".join, (_presses(scores.presses), _battles(scores.battles), navigation))))


def _presses(score: PressScore) -> Iterator[str]:
    yield f"Presses up to {score.milestone}" if score.milestone else "Presses (no milestone was reached)"
    yield f"{'':<10}" + "".join(f"{title:>10}" for title in (*score.run, "all"))
    rows = {"run": score.run, "solver": score.solver, "extra": score.extra, "since": score.since}
    for name, counts in rows.items():
        yield f"  {name:<8}" + "".join(f"{n:>10,}" for n in (*counts.values(), sum(counts.values())))


def _battles(score: BattleScore) -> Iterator[str]:
    if score.mean_regret is None:
        yield "Battles: no decision was made."
        return
    yield (
        f"Battles: {score.battles:,}. Of {score.decisions:,} decisions, {score.best:,} were the oracle's; "
        f"the mean regret is {score.mean_regret:.3f}."
    )
    for each in score.worst:
        yield f"  {each.regret:.2f} at step {each.step}, {each.fight}: {each.chosen}, not {each.best}"


def _navigation(scores: tuple[SkillScore, ...]) -> Iterator[str]:
    if not scores:
        yield "Navigation: no skill presses buttons and takes a cell to go to."
        return
    width = max(len("Navigation"), *(len(each.skill) + 2 for each in scores))
    yield f"{'Navigation':<{width}}  version  reached  distance left  extra presses  errors"
    for each in scores:
        extra = "-" if each.extra_presses is None else f"{each.extra_presses:.1%}"
        yield (
            f"{'  ' + each.skill:<{width}}{each.version:>9}{f'{each.reached}/{each.cases}':>9}"
            f"{each.distance_left:>15.1%}{extra:>15}{each.errors:>8}  {each.first_error or ''}"
        ).rstrip()
