"""One iteration's lessons, as a Parquet file that pandas and DuckDB read as it is."""

from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from ch_ray.colearn.lessons import Lesson
from ch_ray.colearn.records import Rollout
from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder

_FORMAT, _ROLLOUTS = b"ch_ray.format", b"ch_ray.rollouts"
_ROLLOUT_LIST = TypeAdapter(tuple[Rollout, ...])
_SCHEMA = pa.schema(
    {
        "run": pa.string(),
        "step": pa.int64(),
        "source": pa.string(),
        "reward": pa.float64(),
        "held_out": pa.bool_(),
        "lesson": pa.large_string(),
    }
)


class Row(NamedTuple):
    run: str
    step: int
    source: Literal["teacher", "student"]
    reward: float
    """Of what the student did there."""
    held_out: bool
    lesson: Lesson


class Shard(NamedTuple):
    rollouts: tuple[Rollout, ...]
    rows: tuple[Row, ...]

    def write(self, folder: Folder, name: str) -> None:
        """With its rollouts in its metadata, so that a kill leaves both or neither."""
        schema = _SCHEMA.with_metadata({_FORMAT: b"1", _ROLLOUTS: _ROLLOUT_LIST.dump_json(self.rollouts)})
        rows = [row._asdict() | {"lesson": row.lesson.model_dump_json()} for row in self.rows]
        sink = pa.BufferOutputStream()
        pq.write_table(pa.Table.from_pylist(rows, schema), sink, compression="zstd")
        folder.put(name, sink.getvalue().to_pybytes())
        folder.sync(name)


def read_shard(folder: Folder, name: str) -> Shard | None:
    if (data := folder.get(name)) is None:
        return None
    try:
        table = pq.ParquetFile(pa.BufferReader(data)).read()
        if table.schema.metadata[_FORMAT] != b"1":
            raise UsageError(f"{folder}/{name} is from a newer ch_ray. Upgrade this one.")
        rows = (
            Row(**row | {"lesson": Lesson.model_validate_json(row["lesson"])}) for row in table.to_pylist()
        )
        return Shard(_ROLLOUT_LIST.validate_json(table.schema.metadata[_ROLLOUTS]), tuple(rows))
    except (ValueError, KeyError, TypeError, OSError):
        raise UsageError(f"{folder}/{name} is damaged. Nothing was changed; restore that file.") from None
