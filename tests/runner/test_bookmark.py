import os
import pickle
import shutil
from collections import deque
from typing import get_args, get_type_hints

import pandas as pd
import pytest

from ch_ray.errors import UsageError
from ch_ray.harness.interface import Example
from ch_ray.journal import bookmark, segments
from ch_ray.journal.events import Event
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger, read_run
from tests.runner.test_resume import BUSY, SETTINGS


@pytest.fixture(autouse=True)
def a_bookmark_every_four_steps(monkeypatch):
    monkeypatch.setattr("ch_ray.journal.bookmark.STEPS", 4)
    monkeypatch.setattr("ch_ray.journal.table.ROWS_PER_FILE", 4)
    monkeypatch.setattr("ch_ray.journal.chapters.STEPS", 2)
    monkeypatch.setattr("ch_ray.journal.index.STEPS", 2)
    monkeypatch.setattr("ch_ray.journal.segments.SEGMENT_BYTES", 20_000)


@pytest.fixture
def busy(play):
    return lambda steps, out, *more: play(BUSY, *SETTINGS, *more, f"limits.steps={steps}", out=out)


def contents(value):
    if isinstance(value, dict):
        return [(key, contents(item)) for key, item in value.items()]
    if isinstance(value, list | tuple | deque):
        return [contents(item) for item in value]
    return (type(value), contents(vars(value))) if hasattr(value, "__dict__") else value


def in_full(folder):
    return read_run(folder, lambda *_: None)


@pytest.mark.parametrize("harness", ["continual", "verified"])
def test_a_run_resumed_from_its_bookmark_ends_as_an_unbroken_one(busy, monkeypatch, harness):
    run = busy(6, "a", f"harness={harness}")
    parsed, parse = [], segments.parse_event
    with monkeypatch.context() as patch:
        patch.setattr(segments, "parse_event", lambda *given: parsed.append(parse(*given)) or parsed[-1])
        ledger = read_run(run.folder)
    assert parsed[0].at == "step/5/observed"
    assert contents(ledger) == contents(in_full(run.folder))

    resumed, whole = busy(9, "a", f"harness={harness}"), busy(9, "whole", f"harness={harness}")
    assert resumed.essence == whole.essence
    assert list(pd.read_parquet(run.path / "steps").step) == list(range(1, 10))
    changes = "index/000002.changes.1.json"
    assert run.folder.get(changes) == whole.folder.get(changes) is not None


def test_derived_files_from_before_the_bookmark_are_still_mended(busy):
    run = busy(5, "a")
    for name in ("steps/part-000000.parquet", "index/000000.outline.1.json"):
        before = run.folder.get(name)
        run.folder.delete(name)
        busy(5, "a")
        assert run.folder.get(name) == before is not None


def test_damage_to_the_journal_before_the_bookmark_is_still_named(busy):
    folder = busy(5, "a").folder
    name = folder.list("journal")[1]
    folder.put(name, folder.get(name).replace(b'"at"', b'"as"', 1))
    with pytest.raises(UsageError, match=f"line 1 of {name} fails its checksum"):
        busy(6, "a")


def test_a_bookmark_that_is_damaged_or_of_other_code_or_another_journal_is_passed_over(busy, monkeypatch):
    folder, other = busy(5, "a").folder, busy(5, "b", "seed=1").folder
    sound = folder.get(bookmark.FILE)
    for unsound in (sound[:-1], sound.replace(b"Playbook", b"Cookbook"), b"", other.get(bookmark.FILE)):
        folder.put(bookmark.FILE, unsound)
        assert bookmark.read_bookmark(folder, Ledger) is None
    folder.put(bookmark.FILE, sound)
    position = bookmark.read_bookmark(folder, Ledger).position

    cut = Folder(shutil.copytree(folder.path, folder.path.with_name("cut")))
    cut.put(position.segment, cut.get(position.segment)[: position.end - 1])
    assert bookmark.read_bookmark(cut, Ledger) is None

    monkeypatch.setattr(bookmark, "code_version", lambda: "9.0+next")
    assert bookmark.read_bookmark(folder, Ledger) is None


def test_a_bookmark_can_hold_every_class_that_an_event_can():
    found, waiting = set(), [Event]
    while waiting:
        kind = waiting.pop()
        waiting += get_args(kind)
        if isinstance(kind, type) and kind.__module__.startswith("ch_ray.") and kind not in found:
            found.add(kind)
            fields = getattr(kind, "model_fields", None)
            waiting += (
                [each.annotation for each in fields.values()] if fields else get_type_hints(kind).values()
            )
    assert Example in found
    assert bookmark.thaw(pickle.dumps(found)) == found


@pytest.mark.parametrize(
    "name",
    [
        f"{os.getpid.__module__}\ngetpid",
        "builtins\ngetattr",
        "ch_ray.journal.ledger\nFolder",
        "ch_ray.journal.ledger\nread_run",
        "ch_ray.journal.ledger\nsys.intern",
    ],
)
def test_a_bookmark_can_name_nothing_but_data(name):
    with pytest.raises(pickle.UnpicklingError, match="is no part of a ledger"):
        bookmark.thaw(b"\x80\x05c%s\n." % name.encode())
