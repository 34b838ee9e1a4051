"""The command line of `vllm serve` for a model's settings."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from ch_ray.errors import UsageError
from ch_ray.models.local.files import fetch_files
from ch_ray.models.settings import ModelSettings
from ch_ray.models.vllm.settings import RANKS, ServerSettings


class Launch(NamedTuple):
    """Models that have the same one share a server."""

    command: tuple[str, ...]
    settings: ServerSettings

    @property
    def environment(self) -> dict[str, str]:
        """Over this process's own."""
        return {
            "VLLM_ALLOW_RUNTIME_LORA_UPDATING": "True",
            "VLLM_NO_USAGE_STATS": "1",
            # Its own processes would otherwise meet at the machine's outside address.
            "VLLM_HOST_IP": "127.0.0.1",
            # It compiles kernels with the `ninja` of its own environment.
            "PATH": os.pathsep.join([*os.get_exec_path(), str(Path(self.command[0]).parent)]),
        }

    def words(self, port: int, rank: int) -> tuple[str, ...]:
        """For a server that also takes an adapter of this rank."""
        most = next((each for each in RANKS if each >= max(rank, self.settings.rank)), RANKS[-1])
        address = ("--host=127.0.0.1", f"--port={port}")
        return (*self.command, f"--max-lora-rank={most}", *self.settings.arguments, *address)


def launch_for(model: ModelSettings) -> Launch:
    """Downloads the weights if they are missing. Raises `UsageError` if this machine has no vLLM."""
    server = model.server
    program = find_program(server)
    folder = fetch_files(model.name)
    flags: dict[str, object] = {
        "served-model-name": model.name,
        "max-loras": server.adapters,
        "tensor-parallel-size": server.gpus,
        "gpu-memory-utilization": server.memory,
        "max-model-len": model.window_tokens or "auto",
        # Otherwise the model's own top_k and top_p would apply, and they do not in the local backend.
        "generation-config": "vllm",
        "structured-outputs-config.backend": "guidance",
        # The probabilities that replies were drawn with: after the grammar and the temperature.
        "logprobs-mode": "processed_logprobs",
    }
    if _tiles_images(folder):
        flags["mm-processor-kwargs"] = json.dumps({"do_image_splitting": False})
    switches = (
        "enable-lora",
        "enable-scale-out",
        "enable-prompt-tokens-details",
        "disable-uvicorn-access-log",
    )
    command = (
        *program,
        "serve",
        str(folder),
        *(f"--{name}={value}" for name, value in flags.items()),
        *(f"--{name}" for name in switches),
    )
    return Launch(command, server)


def _tiles_images(folder: Path) -> bool:
    """The Learner's processor is told not to, and so must the server's be."""
    return any(b'"do_image_splitting"' in file.read_bytes() for file in folder.glob("*processor_config.json"))


def find_program(server: ServerSettings) -> tuple[str, ...]:
    name, *words = server.command or shlex.split(os.environ.get("CH_VLLM", "")) or ["vllm"]
    # An environment need not have been activated.
    places = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    if found := shutil.which(Path(name).expanduser(), path=places):
        return (str(found), *words)
    raise UsageError(
        f"model.serve=true needs vLLM, and this machine has no program {name}. Install ch_ray[vllm], "
        "or name the `vllm` of another environment in CH_VLLM or model.server.command."
    )
