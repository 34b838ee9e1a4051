"""What a command and all its processes take of the machine."""

from collections import Counter
from contextlib import suppress

import psutil


def usage(pid: int) -> tuple[Counter[str], Counter[str]]:
    """Bytes and CPU milliseconds, by the kind of process."""
    memory, cpu, root = Counter[str](), Counter[str](), psutil.Process(pid)
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            title = " ".join(process.cmdline())
            actor = title.removeprefix("ray::").split(".")[0].strip() if title.startswith("ray::") else ""
            kind = "ch" if process == root else actor or ("sandbox" if "boot.py" in title else "Ray")
            info = process.memory_full_info()
            memory[kind] += getattr(info, "pss", info.uss)
            cpu[kind] += round(1000 * sum(process.cpu_times()[:2]))
    return memory, cpu
