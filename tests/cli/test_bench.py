import json
from inspect import signature
from pkgutil import resolve_name

import pytest

from ch_ray.cli import bench
from ch_ray.cli.main import main


def test_worlds_reports_what_was_solved(capsys):
    assert main(["bench", "worlds", "first=4", "--json", "count=1"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["worlds"], result["solved"]) == (1, 1)
    assert 1000 < result["median_presses"] < 10_000


def test_the_explorer_reports_how_far_it_got(capsys):
    assert main(["bench", "explorer", "count=2", "presses=1"]) == 0
    rows = dict(line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines())
    assert rows == {"worlds": "2", "presses": "1", "stalled_before_second_badge": "2", "furthest": "none: 2"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "NAME"),
        (["world"], "invalid choice"),
        (["worlds", "cuont=1"], "Did you mean count?"),
        (["worlds", "3"], "It takes first=, count="),
        (["worlds", "count=many"], "valid integer"),
        (["worlds", "count=0"], "at least 1"),
        (["explorer", "first=-1"], "worlds are numbered"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(capsys, arguments, words):
    assert main(["bench", *arguments]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert words in err


@pytest.mark.parametrize("name", bench.BENCHMARKS)
def test_the_help_gives_each_benchmarks_options_with_their_defaults(name):
    (line,) = (line for line in bench.__doc__.splitlines() if line.startswith(f"  {name} "))
    for key, parameter in signature(resolve_name(bench.BENCHMARKS[name])).parameters.items():
        # One that has no default may show an example.
        assert (f" {key}=" if parameter.default in (None, "") else f" {key}={parameter.default} ") in line
