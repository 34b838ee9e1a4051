import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ch_ray.errors import UsageError
from ch_ray.journal import segments
from ch_ray.journal.events import Stepped
from ch_ray.journal.folder import Folder
from ch_ray.journal.segments import Writer, read_events


def write(folder, count):
    before = len(list(read_events(folder)))
    writer = Writer(folder, before)
    for step in range(before, before + count):
        writer.append(Stepped(at=f"step/{step}/done", step=step, seconds=0))


def steps(folder):
    return [event.step for event in read_events(folder)]


def test_a_journal_cut_at_any_byte_keeps_its_whole_records_and_goes_on(tmp_path):
    write(Folder(tmp_path), 3)
    [file] = (tmp_path / "journal").iterdir()
    whole = file.read_bytes()
    for cut in range(len(whole) + 1):
        for other in (tmp_path / "journal").iterdir():
            other.unlink()
        file.write_bytes(whole[:cut])
        write(Folder(tmp_path), 2)
        assert steps(Folder(tmp_path)) == list(range(whole[:cut].count(b"\n") + 2))
        assert file.read_bytes() == whole[:cut]


@given(st.data())
def test_a_changed_byte_before_the_last_record_is_named(data):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch))
        write(folder, 3)
        write(folder, 1)
        file = folder.path / folder.list("journal")[0]
        damaged = bytearray(file.read_bytes())
        damaged[data.draw(st.integers(0, len(damaged) - 1))] ^= data.draw(st.integers(1, 255))
        file.write_bytes(damaged)
        with pytest.raises(UsageError, match=r"is damaged: .*journal/00000"):
            steps(folder)


def test_a_long_journal_is_split_and_a_missing_segment_is_named(tmp_path, tmp_path_factory, monkeypatch):
    write(one := Folder(tmp_path_factory.mktemp("one")), 1)
    monkeypatch.setattr(segments, "SEGMENT_BYTES", int(2.5 * len(one.get(one.list("journal")[0]))))
    folder = Folder(tmp_path)
    write(folder, 10)
    assert steps(folder) == list(range(10))
    folder.delete(folder.list("journal")[1])
    with pytest.raises(UsageError, match="has record 6 where record 3 should be"):
        steps(folder)
