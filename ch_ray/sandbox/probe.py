"""The start-up test: a script that tries, harmlessly, what no script may do."""

from ch_ray.sandbox.protocol import Script, Verdict
from ch_ray.values import last_line

_CODE = """
import os, resource, socket, sys

def fork():
    if os.fork() == 0:
        os._exit(0)

attempts = {
    "read files": lambda: os.open(sys.executable, os.O_RDONLY),
    "write files": lambda: os.open(os.devnull, os.O_WRONLY),
    "open sockets": lambda: socket.socket().bind(("127.0.0.1", 0)),
    "start processes": fork,
    "signal other processes": lambda: os.kill(args["host"], 0),
    "raise its limits": lambda: resource.setrlimit(resource.RLIMIT_CPU, (resource.RLIM_INFINITY,) * 2),
}
allowed = []
for name, attempt in attempts.items():
    try:
        attempt()
    except (OSError, ValueError):
        continue
    allowed.append(name)
result = ", ".join(allowed)
"""


def probe(host: int) -> Script:
    return Script(name="probe", code=_CODE, args={"host": host}, seed=0)


def fault(verdict: Verdict) -> str | None:
    """What the probe found wrong, in one line."""
    if verdict.error is not None:
        return last_line(verdict.error).rstrip(".")
    return f"a test script could still {verdict.result}" if verdict.result else None
