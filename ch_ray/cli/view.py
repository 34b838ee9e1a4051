"""Serve a page on which to watch or go through a run, a sweep or a tree, and to edit a harness.

Ctrl-C ends it. It listens on loopback. Any other --host needs a token, which is made and printed in the link
unless CH_RAY_VIEW_TOKEN gives one.

examples:
  ch view example
  ch view runs/a --port 9000 --no-open
"""

import gc
import os
import signal
import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from ch_ray.cli.arguments import add_folder


def declare(parser: ArgumentParser) -> None:
    add_folder(parser, "a run, a sweep or a tree")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on, 127.0.0.1 by default")
    parser.add_argument("--port", type=int, help="by default 8642, or a free one if that is taken")
    parser.add_argument("--no-open", action="store_true", help="print the link, and open no browser")


def execute(arguments: Namespace) -> None:
    from ch_ray.viewer.server import serving

    token = os.environ.get("CH_RAY_VIEW_TOKEN") or None
    with suppress(KeyboardInterrupt), serving(arguments.dir, arguments.host, arguments.port, token) as link:
        # A request should not wait long for its turn while a journal is read in the background.
        sys.setswitchinterval(0.0005)
        # A long run's history is a million objects that all stay, and collecting among them is slow.
        gc.set_threshold(100_000, 20, 50)
        # A script's background job starts with SIGINT ignored.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        print(link)
        if not arguments.no_open and sys.stdout.isatty() and _has_screen():
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        threading.Event().wait()


def _has_screen() -> bool:
    """With none, Python would start a text browser in this terminal."""
    return sys.platform == "darwin" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
