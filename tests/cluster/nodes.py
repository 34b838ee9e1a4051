"""A real Ray of several nodes on this machine: token auth, loopback only, and no probing of clouds."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx2
import matplotlib
import psutil

from tests.processes import wait_for
from tests.s3 import free_ports

_MARK = "CH_TEST_NODE"
_WORKER = Path(__file__).with_name("worker_node.py")
_NOT_INHERITED = ("RAY_", "AWS_", "GOOGLE_", "GEMINI_", "OPENAI_", "ANTHROPIC_", "PYTHONPATH")


class Node:
    """With a home, a working directory and a Ray folder of its own, as on another machine."""

    def __init__(self, arguments, variables):
        self._arguments, self._variables = arguments, variables
        self._start()

    def _start(self):
        # Ray puts sockets here, and a socket's path must be short.
        self.home = Path(tempfile.mkdtemp(prefix="n", dir="/tmp"))
        (self.home / "ray_bootstrap_config.yaml").write_text("{}")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        own = dict.fromkeys(("HOME", "RAY_TMPDIR", _MARK), str(self.home))
        with (self.home / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, *self._arguments],
                cwd=self.home,
                env=inherited | self._variables | own,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def ready(self):
        ended, log = self._process.poll() is not None, (self.home / "log").read_text(errors="replace")
        # Ray gives a node 30 s, which a busy machine may not keep to.
        if ended and "timed out during startup" in log:
            self.kill()
            self._start()
            return False
        assert not ended, log
        return "Ray runtime started" in log

    def processes(self):
        """Its descendants, and orphans that bear its mark."""
        found = set()
        if self._process.poll() is None:
            with suppress(psutil.Error):
                root = psutil.Process(self._process.pid)
                found.update([root, *root.children(recursive=True)])
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                # Ray's process titles overwrite the environment, so those are known by where they work.
                at_home = process.cwd().startswith(str(self.home))
                if at_home or process.environ().get(_MARK) == str(self.home):
                    found.add(process)
        return found

    def hosts(self, actor):
        for process in self.processes():
            with suppress(psutil.Error):
                if " ".join(process.cmdline()).startswith(f"ray::{actor}"):
                    return True
        return False

    def kill(self):
        """As a power cut: all are frozen first, so that none sees another die."""
        while processes := self.processes():
            for end in (psutil.Process.suspend, psutil.Process.kill):
                for process in processes:
                    with suppress(psutil.Error):
                        end(process)
            self._process.wait()
        shutil.rmtree(self.home, ignore_errors=True)


class Cluster:
    """A head with no CPUs, and workers with one each. Only the nodes get `variables`."""

    def __init__(self, workers=2, variables=None):
        self.token = secrets.token_hex(32)
        self._port, dashboard, client, agent, *metrics = free_ports(6)
        self.address = f"http://127.0.0.1:{dashboard}"
        self._head = [
            *("-m", "ray.scripts.scripts", "start", "--head", "--block", "--num-cpus=0"),
            *("--node-ip-address=127.0.0.1", f"--port={self._port}", f"--ray-client-server-port={client}"),
            *("--dashboard-host=127.0.0.1", f"--dashboard-port={dashboard}"),
            *(f"--dashboard-agent-listen-port={agent}", "--min-worker-port=0", "--max-worker-port=0"),
            *('--resources={"TPU": 0}', f"--object-store-memory={80 << 20}"),
        ]
        self._variables = {
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": self.token,
            "RAY_USAGE_STATS_ENABLED": "0",
            # `ray start` reports that statistics are off, unless this is no address.
            "RAY_USAGE_STATS_REPORT_URL": "nowhere",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "AWS_EC2_METADATA_DISABLED": "true",
            "DASHBOARD_METRIC_PORT": str(metrics[0]),
            "AUTOSCALER_METRIC_PORT": str(metrics[1]),
            # How long a worker node outlives its head. By default it is 60 s.
            "RAY_gcs_rpc_server_reconnect_timeout_s": "30",
            # A head that gave up waiting for its dashboard would have no Jobs API.
            "RAY_DASHBOARD_STARTUP_TIMEOUT_S": "200",
            "RAY_DASHBOARD_SUBPROCESS_MODULE_WAIT_READY_TIMEOUT": "200",
            "RAY_worker_niceness": "0",
            # Or each new home would have its fonts listed anew.
            "MPLCONFIGDIR": matplotlib.get_cachedir(),
            "PYTHONUNBUFFERED": "1",
            **(variables or {}),
        }
        self._size = workers
        self._nodes = []

    def __enter__(self):
        try:
            self.head = self._start(self._head)
            wait_for(self.head.ready)
            self.workers = []
            self.fill()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in self._nodes:
            node.kill()

    def fill(self):
        """Starts workers in place of those that are missing."""
        self.workers = [node for node in self.workers if node.processes()]
        while len(self.workers) < self._size:
            self.workers.append(self._start([_WORKER, f"127.0.0.1:{self._port}"]))
        for node in self.workers:
            wait_for(node.ready)

    def get(self, path):
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx2.get(
            self.address + path, headers=headers, timeout=60, trust_env=False
        ).raise_for_status()

    def _start(self, arguments):
        self._nodes.append(Node(arguments, self._variables))
        return self._nodes[-1]
