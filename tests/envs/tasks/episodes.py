"""Episodes of the suite. As a script, it plays every benchmark in a new process and reports what it saw."""

import json
import random
import sys
from contextlib import closing, contextmanager, suppress
from functools import partial
from hashlib import sha256
from importlib import import_module
from pathlib import Path

import numpy as np

from ch_ray.envs.tasks.adapter import adapt
from ch_ray.envs.tasks.registry import SUITE

HOSTILE = ("__import__('os').getpid()", "[[1+1]]", "[print(1)]", "2**2", "lambda: 0")


def opened(name, seed):
    return closing(adapt(name, partial(SUITE[name].make, seed)))


def trace(game, actions):
    """A hash of all that is seen on the way, and of the last picture."""
    seen = sha256(game.state_hash().encode())
    for action in actions:
        game.act(action)
        seen.update(game.observe(frame=False).text.encode())
    seen.update(game.observe().model_dump_json().encode())
    return seen.hexdigest()


def _watch(events):
    watched = []
    sys.addaudithook(lambda event, _: watched and event.startswith(watched[0]) and events.append(event))

    @contextmanager
    def watching(*kinds):
        watched.insert(0, kinds)
        yield
        del watched[0]

    return watching


def _global_dice():
    return random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]


def _report(file):
    events, report = [], {}
    watching, code = _watch(events), ("compile", "exec")
    network = ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto", "urllib.")
    for name, (seed, parts) in json.loads(file.read_text()).items():
        with watching(*network):
            import_module(f"ch_ray.envs.tasks.suite.{SUITE[name].maker.rpartition('.')[0]}")
        dice = _global_dice()
        with watching(*network), opened(name, seed) as game:
            # The first look imports what draws the picture.
            game.observe()
            with watching(*network, *code):
                seen = [trace(game, actions) for actions in parts]
                for action in HOSTILE:
                    # Past the schema and the end of the episode, straight to the package.
                    with suppress(Exception):
                        game.task.act(action)
        report[name] = {"trace": seen, "events": [*events], "global dice": _global_dice() != dice}
        events.clear()

    import reasoning_gym

    unsafe = reasoning_gym.create_dataset("spiral_matrix", seed=0, size=1)
    with watching(*code):
        unsafe.score_answer("[1+1]", unsafe[0])
    file.write_text(json.dumps({"suite": report, "unsafe scorer": events}))


if __name__ == "__main__":
    _report(Path(sys.argv[1]))
