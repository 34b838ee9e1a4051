"""What a well-meaning script can rely on."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import ch_ray
from ch_ray.sandbox.inside.modules import OFFERED
from ch_ray.sandbox.sandbox import Sandbox
from ch_ray.sandbox.settings import SandboxSettings
from tests.sandbox.scripts import result_of, run


def test_the_authors_globals_are_there_in_one_namespace(sandbox):
    code = """
        given = [random, collections, math, json, re, heapq, itertools, functools, np, numpy]
        def scaled(): return args["x"] * len(given)
        if __name__ == "__main__":
            result = [scaled() for _ in range(2)]
    """
    assert result_of(sandbox, code, args={"x": 2}) == [20, 20]


def test_every_offered_module_imports(sandbox):
    assert result_of(sandbox, f"import {', '.join(OFFERED)}") is None


def test_another_module_is_refused_with_the_list_of_those_offered(sandbox):
    error = run(sandbox, "import scipy").error
    assert "No module named 'scipy'" in error
    assert "heapq" in error


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("np.unique([2, 1, 2])", [1, 2]),
        ("np.median([1, 2, 9])", 2),
        ("np.fft.fft([1, 1]).real", [2, 0]),
        ("np.linalg.inv(np.eye(300) * 2)[0, 0]", 0.5),
        ("(np.ones((300, 300)) @ np.ones((300, 300)))[0, 0]", 300),
        ("np.polynomial.Polynomial([1, 2])(3)", 7),
        ("np.ma.masked_less([1, 5], 2).sum()", 5),
        ("np.char.upper(['a'])", ["A"]),
        ("np.lib.stride_tricks.sliding_window_view([1, 2, 3], 2)", [[1, 2], [2, 3]]),
        ("repr(np.zeros(1, dtype=np.int8))", "array([0], dtype=int8)"),
        ("__import__('datetime').datetime.strptime('1996', '%Y').year", 1996),
        ("'é'.encode('cp1252').decode('latin-1').encode('utf-16').decode('utf-16')", "é"),
        ("'\\N{RIGHTWARDS ARROW}'", "→"),
        ("__import__('hashlib').sha256(b'').hexdigest()[:4]", "e3b0"),
        ("__import__('statistics').NormalDist().cdf(0)", 0.5),
        ("collections.Counter('aab').most_common(1)", [["a", 2]]),
    ],
)
def test_parts_that_load_lazily_work(sandbox, code, expected):
    assert result_of(sandbox, f"result = {code}") == expected


def test_classes_dataclasses_and_enums_work(sandbox):
    code = """
        from __future__ import annotations
        import enum, pickle
        from dataclasses import dataclass
        class Way(enum.Enum):
            UP = "up"
        @dataclass(frozen=True, order=True)
        class Step:
            cost: int
            way: Way
        result = pickle.loads(pickle.dumps(Step(1, Way.UP)))
    """
    assert result_of(sandbox, code) == {"cost": 1, "way": "up"}


def test_tools_answer_by_key_and_by_attribute(sandbox):
    code = "result = [tools['echo'](a=1), tools.echo(['up'], 2, b=3), list(tools)]"
    assert result_of(sandbox, code) == [{"a": 1}, {"*": [["up"], 2], "b": 3}, ["echo"]]


def test_large_messages_go_both_ways(sandbox):
    assert result_of(sandbox, "result = len(tools.echo(text='é' * 1_000_000)['text'])") == 1_000_000


@pytest.mark.parametrize("code", ["tools.fly()", "tools['fly']()"])
def test_an_unknown_tool_is_told_the_real_ones(sandbox, code):
    assert "no tool 'fly' here. The tools are: echo, press." in run(sandbox, code, press=len).error


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("(np.int64(1), np.float32(0.5), np.bool_(True), np.longdouble(2))", [1, 0.5, True, 2]),
        ("np.arange(4).reshape(2, 2)", [[0, 1], [2, 3]]),
        ("[{10, 9}, {1, 'a'}, collections.deque([1]), range(2)]", [[9, 10], ["a", 1], [1], [0, 1]]),
        ("{(1, 2): 0, np.int8(3): 0, None: 0}", {"[1, 2]": 0, "3": 0, "null": 0}),
        ("[math.nan, -math.inf, np.array([np.nan])]", [None, None, [None]]),
        ("{'\\ud800': 'a\\udfff'}", {"?": "a?"}),
        ("2 ** 100", 2**100),
    ],
)
def test_values_become_json_in_results_and_arguments(sandbox, value, expected):
    assert result_of(sandbox, f"v = {value}\nresult = v, tools.echo(v=v)") == [expected, {"v": expected}]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("result = {'path': [object()]}", "result['path'][0] is of type object"),
        ("tools.echo(buttons=(b for b in 'ab'))", "echo's arguments['buttons'] is of type generator"),
        ("result = []; result.append(result)", "result contains itself"),
        ("result = 'x' * 5_000_000", "the limit is 4 MB"),
    ],
)
def test_what_cannot_become_json_is_named(sandbox, code, words):
    assert words in run(sandbox, code).error


def test_the_deepest_value_that_a_script_may_send_is_accepted(sandbox):
    nested = "result = 0\nfor _ in range({}): result = [result]"
    assert run(sandbox, nested.format(64)).model_dump_json(include={"result"}).count("[") == 64
    assert "nested more than 64 deep" in run(sandbox, nested.format(65)).error


def test_a_traceback_shows_only_the_scripts_own_lines(sandbox):
    code = """
        def load():
            return json.loads("{")
        try:
            load()
        except ValueError as error:
            raise RuntimeError("no map") from error
    """
    error = run(sandbox, code).error
    assert [line.strip() for line in error.splitlines() if "File " in line] == [
        'File "walk", line 4, in <module>',
        'File "walk", line 2, in load',
        'File "walk", line 6, in <module>',
    ]
    assert 'return json.loads("{")' in error
    assert error.endswith("RuntimeError: no map")


def test_no_path_of_the_host_is_shown(sandbox):
    code = """
        import traceback
        np.mean([])
        try: tools.echo(x=print)
        except TypeError: traceback.print_exc()
        from collections import missing
    """
    verdict = run(sandbox, code)
    assert "RuntimeWarning" in verdict.output
    for folder in (sys.prefix, sys.base_prefix, str(Path(ch_ray.__file__).parent)):
        assert folder not in verdict.output + verdict.error


@pytest.mark.parametrize("line", ["x = (1,", "return 1", "  x = 2"])
def test_a_syntax_error_shows_its_line(sandbox, line):
    error = run(sandbox, f"x = 1\n{line}").error
    assert 'File "walk", line 2' in error
    assert line.strip() in error


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def a(): b()\ndef b(): a()\na()", "RecursionError"),
        ("raise ValueError('\\ud800' + 'x' * 9_000_000)", "ValueError: ?xxx"),
        ("x = 1\0", "null bytes"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("input()", "EOFError"),
        ("exit('lost')", "SystemExit: lost"),
    ],
)
def test_an_odd_failure_gives_a_short_error(sandbox, code, words):
    error = run(sandbox, code).error
    assert words in error
    assert len(error) < 9000


@pytest.mark.parametrize("call", ["exit()", "quit(0)", "import sys; sys.exit()"])
def test_exit_is_a_normal_end(sandbox, call):
    assert result_of(sandbox, f"result = 1\n{call}\nresult = 2") == 1


def test_output_is_kept_in_order_through_an_error(sandbox):
    code = "import sys\nprint('é')\nprint('\\ud800', file=sys.stderr)\nprint('end', end='')\n1 / 0"
    assert run(sandbox, code).output == "é\n\\ud800\nend"


def test_scripts_share_nothing(sandbox):
    result_of(sandbox, "math.pi = 3; left = 1")
    assert result_of(sandbox, "result = [math.pi > 3, 'left' in globals()]") == [True, False]


def test_the_same_seed_gives_the_same_run_in_another_sandbox(sandbox):
    code = """
        import os, secrets, uuid
        result = [
            random.random(), random.Random().random(), random.SystemRandom().random(), np.random.rand(),
            np.random.default_rng().random(), np.random.default_rng().random(),
            np.random.RandomState().rand(), os.urandom(8).hex(), secrets.token_hex(), str(uuid.uuid4()),
        ]
        random.seed()
        result += [random.random(), "".join(set("abcdefghijklmnop"))]
    """
    first = result_of(sandbox, code, seed=-(2**70))
    with closing(Sandbox(SandboxSettings())) as other:
        assert result_of(other, code, seed=-(2**70)) == first
    assert len(set(first)) == len(first)
    assert set(result_of(sandbox, code, seed=2**70)) & set(first) == {first[-1]}


def test_none_and_types_hash_alike_in_another_sandbox(sandbox):
    if subprocess.run("setarch -R true", shell=True, capture_output=True).returncode:
        pytest.skip("this machine does not let address randomisation be turned off")
    code = "result = [hash(None), hash(int)]"
    with closing(Sandbox(SandboxSettings())) as other:
        assert result_of(other, code) == result_of(sandbox, code)


def test_a_scripts_own_seed_means_what_it_does_elsewhere(sandbox):
    code = "random.seed(1); result = [random.random(), random.Random(1).random()]"
    assert result_of(sandbox, code, seed=5) == [0.13436424411240122] * 2
