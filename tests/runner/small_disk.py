"""Runs in a mount namespace: fills a small disk during step 3, tries the run again, and then makes room."""

import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from ch_ray.bench.server import ScriptedServer
from ch_ray.cli.main import main
from tests.playing import Run, scripted, served


def script(request):
    if len(server.requests) == 3:
        # The run writes its status meanwhile, and may take some of the room first.
        with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
            while shutil.disk_usage(disk).free > left:
                ballast.write(bytes(4096))
    reply = scripted()(request)
    # Longer than what a file's last block has to spare, and what a status that is replaced gives back.
    return reply.model_copy(update={"text": "Onward. " * 3000})


if __name__ == "__main__":
    disk, left = Path(sys.argv[1]), {"gradually": 1 << 20, "at once": 0}[sys.argv[2]]
    exits, requests = [], []
    with ScriptedServer(script) as server:
        for attempt in range(3):
            if attempt == 2:
                (disk / "ballast").unlink()
            exits.append(
                main(["run", *served(server), "cluster=inline", "limits.steps=6", f"out={disk / 'a'}"])
            )
            requests.append(len(server.requests))
    print(json.dumps({"exits": exits, "requests": requests, "state_hash": Run(disk / "a").status.state_hash}))
