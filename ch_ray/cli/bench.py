"""Measure something that needs no key.

benchmarks:
  worlds     first=0 count=10 random_presses=0    whether the solver finishes Lantern's worlds
  explorer   first=0 count=10 presses=20000       how far a player gets that only explores and presses A
  faults     kills=200 bad_replies=False reply_ms=0 seed=0 steps=40    whether runs that are killed at
             random end as unbroken ones; exit status 1 if not
  step       steps=2000 cluster=local             a step of one press, against bare PyBoy and a PNG
  skill      calls=8 presses=250 cluster=local    a skill's press and map read, against bare PyBoy
  soak       steps=100000 memories=5000 early=1000 cluster=local    time and memory late in a run, against
             early in it
  sweep      runs=360 reply_seconds=5 seconds=300    a sweep's share of the pace that its model allows
  cache      steps=1000 rewrites=1 cluster=local    the share of prompt tokens that a provider could cache;
             exit status 1 if an edit was not in force at the next step
  refine     steps=410 lag=25 reply_ms=100 refiner_ms=500 cluster=local    the share of a run's time that
             the agent waits for a slow Refiner
  start      repeats=5 cluster=local              how soon commands answer, and a run makes its first step
  local      steps=100 threads=1 settings=    the tiny model's decisions a second, against plain `generate`;
             exit status 1 if a reply differs
  learner    steps=80 epochs=2 threads=1 settings=    the Learner's examples a second, against Trainer with
             peft; exit status 1 unless both come to the same loss
  student    online=DIR offline=DIR first=1001 count=5 steps=500 players=rule,online out=DIR    how far the
             tiny model gets before and after `ch colearn`, beside random presses and a rule
  verified   harness=verified,gepa presses=400 settings= out=DIR    the trained tiny model's milestones and
             presses under each way of changing its harness, beside the same harness left frozen
  view       steps=100000 jumps=60                how fast `ch view` opens and scrubs a long run, in Chromium
  refinement edits=second only= verified=True out=    how many seeded harmful edits harness=verified stops
             or undoes, and how many good ones it keeps

example:
  ch bench worlds first=0 count=5 --json
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from inspect import signature
from pkgutil import resolve_name

from pydantic import TypeAdapter, ValidationError

from ch_ray.cli.arguments import add_json
from ch_ray.errors import UsageError
from ch_ray.values import Value, explain, nearest, shorten

BENCHMARKS = {
    "worlds": "ch_ray.bench.worlds:bench_worlds",
    "explorer": "ch_ray.bench.explorer:bench_explorer",
    "faults": "ch_ray.bench.faults:bench_faults",
    "step": "ch_ray.bench.pace.presses:bench_step",
    "skill": "ch_ray.bench.pace.presses:bench_skill",
    "soak": "ch_ray.bench.pace.soak:bench_soak",
    "sweep": "ch_ray.bench.sweep:bench_sweep",
    "cache": "ch_ray.bench.cache:bench_cache",
    "refine": "ch_ray.bench.refine:bench_refine",
    "start": "ch_ray.bench.start:bench_start",
    "local": "ch_ray.bench.local:bench_local",
    "learner": "ch_ray.bench.learner:bench_learner",
    "student": "ch_ray.bench.student.table:bench_student",
    "verified": "ch_ray.bench.verified:bench_verified",
    "view": "ch_ray.bench.view:bench_view",
    "refinement": "ch_ray.bench.refinement:bench_refinement",
}
"""Functions that return a `Value`. Their parameters, each with a type and a default, are the keys."""


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", choices=BENCHMARKS, help="one of those above")
    parser.add_argument("options", nargs="*", metavar="KEY=VALUE", help="those listed above")
    add_json(parser)


def execute(arguments: Namespace) -> int:
    benchmark: Callable[..., Value] = resolve_name(BENCHMARKS[arguments.name])
    result = benchmark(**_read(arguments.name, benchmark, arguments.options))
    if arguments.json:
        print(result.model_dump_json(indent=2))
    elif table := getattr(result, "table", None):
        print(table())
    else:
        rows = result.model_dump(mode="json")
        for key, value in rows.items():
            print(f"{key:<{max(map(len, rows)) + 2}}{_words(value)}")
    return 1 if getattr(result, "failures", None) else 0


def _read(name: str, benchmark: Callable[..., Value], options: Sequence[str]) -> dict[str, object]:
    known, given = signature(benchmark, eval_str=True).parameters, {}
    for option in options:
        key, equals, text = option.partition("=")
        if not equals or key not in known:
            raise UsageError(
                f"{shorten(option, 60)!r} is not an option of {name}.{nearest(key, known) if equals else ''} "
                f"It takes {', '.join(f'{each}=' for each in known)}."
            )
        try:
            given[key] = TypeAdapter(known[key].annotation).validate_python(text)
        except ValidationError as error:
            raise UsageError(f"{shorten(option, 60)!r} cannot be read: {explain(error)}.") from None
    return given


def _words(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{key}: {item}" for key, item in value.items()]
    if isinstance(value, list):
        value = ", ".join(map(str, value)) or None
    return "none" if value is None else str(value)
