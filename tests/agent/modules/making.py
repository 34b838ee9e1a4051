"""Small modules, and bundles of them."""

from ch_ray.harness.bundle import to_files
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Module, Prompt
from ch_ray.harness.files import write_files
from ch_ray.harness.value import Harness
from tests.playing import call

QUIET = "refiner.enabled=false"


def module(name, kind, code, takes=None, *examples, **fields):
    """Each example is its args and its result."""
    worked = [{"args": args, "result": result} for args, result in examples]
    return Module(id=name, module_class=kind, code=code, takes=takes or {}, examples=worked, **fields)


def constant(name, kind, result, **fields):
    return module(name, kind, f"result = {result!r}", {}, ({}, result), **fields)


def harness_of(*entries):
    return Harness().apply(map(Edit.put, (Prompt(text="Play."), *entries)))


def bundle(folder, *entries):
    """The override that starts from them."""
    write_files(folder / "bundle", to_files(harness_of(*entries)), replace=True)
    return f"bootstrap={folder / 'bundle'}"


def act(action):
    return call("act", action=action)


DIARY = module(
    "diary",
    "memory",
    "seen = args['carry'] or []\n"
    "seen += args['last']['actions'] if args['last'] else []\n"
    "result = {'carry': seen, 'count': len(seen)}",
    {"carry": "array?", "last": "object?"},
    ({"carry": ["a"], "last": {"actions": ["b"]}}, {"carry": ["a", "b"], "count": 2}),
)
TELLER = module(
    "teller",
    "reasoning",
    "result = {'text': f\"{args['outputs']['diary']['count']} so far\"}",
    {"outputs": "object"},
    ({"outputs": {"diary": {"count": 3}}}, {"text": "3 so far"}),
    prompt="It counts your moves.",
)
NO_LEFT = module(
    "no_left",
    "loop",
    "result = {'withhold': True, 'text': 'Not left.'} if 'LEFT' in args['proposed']['actions'] else None",
    {"proposed": "object"},
    ({"proposed": {"actions": ["LEFT"]}}, {"withhold": True}),
    ({"proposed": {"actions": ["UP"]}}, None),
)
