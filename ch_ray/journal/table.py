"""`steps/`: a Parquet data set with a row for each step. It is derived, and mends itself on resume."""

import json
import re

import pyarrow as pa
import pyarrow.json as pj
import pyarrow.parquet as pq
from pydantic_core import from_json, to_json

from ch_ray.journal.folder import Folder
from ch_ray.journal.steps import Step
from ch_ray.values import Json

ROWS_PER_FILE = 1000
SCHEMA = pa.schema(
    {
        "step": pa.int64(),
        "presses": pa.int64(),
        "harness_version": pa.int64(),
        "location": pa.string(),
        "x": pa.int64(),
        "y": pa.int64(),
        "observation": pa.string(),
        "text": pa.string(),
        "tool_calls": pa.string(),
        "tool_results": pa.string(),
        "errors": pa.int64(),
        "inputs": pa.list_(pa.string()),
        "milestones": pa.list_(pa.string()),
        "input_tokens": pa.int64(),
        "cached_tokens": pa.int64(),
        "output_tokens": pa.int64(),
        "usd": pa.float64(),
        "seconds": pa.float64(),
        "adapter_version": pa.int64(),
        "modules": pa.string(),
    },
    metadata={"ch_ray.format": "1"},
)


class StepTable:
    """Give it every step of the run, in order."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._part = 0
        self._rows: list[bytes] = []
        """As JSON, which takes a fraction of a step's memory."""
        self._steps: list[Step] = []
        """Those since the last flush."""

    def has(self, steps: int) -> bool:
        """Whether the files of so many steps are stored."""
        parts, rest = divmod(steps, ROWS_PER_FILE)
        return not rest and all(self._stored_rows(part) == ROWS_PER_FILE for part in range(parts))

    def skip(self, steps: int) -> None:
        """Go on after steps that it `has`."""
        self._part = steps // ROWS_PER_FILE

    def add(self, step: Step) -> None:
        self._steps.append(step)
        if len(self._rows) + len(self._steps) == ROWS_PER_FILE:
            if self._stored_rows(self._part) != ROWS_PER_FILE:
                self.flush()
            self._part, self._rows, self._steps = self._part + 1, [], []

    def flush(self) -> None:
        self._rows += [to_json(row_of(step)) for step in self._steps]
        self._steps, sink = [], pa.BufferOutputStream()
        pq.write_table(_table(self._rows), sink, compression="zstd")
        self._folder.put(_name(self._part), sink.getvalue().to_pybytes())

    def drop_later_files(self) -> None:
        """A power cut can leave rows whose events never reached the disk."""
        for name in self._folder.list("steps"):
            if re.fullmatch(r"steps/part-\d{6}\.parquet", name) and name > _name(self._part):
                self._folder.delete(name)

    def _stored_rows(self, part: int) -> int:
        """None count in a file from before a column was added, so that all the files have one schema."""
        try:
            stored = pq.read_metadata(pa.BufferReader(self._folder.get(_name(part)) or b""))
            return int(stored.num_rows) if stored.num_columns == len(SCHEMA) else 0
        except (pa.ArrowInvalid, OSError):
            return 0


def _table(rows: list[bytes]) -> pa.Table:
    """By way of JSON, since pyarrow imports pandas to look at Python objects: 50 MB for each Agent."""
    lines = b"\n".join(rows)
    whole = pj.ReadOptions(use_threads=False, block_size=len(lines) + 1)
    try:
        table = pj.read_json(pa.BufferReader(lines), whole, pj.ParseOptions(explicit_schema=SCHEMA))
    except pa.ArrowInvalid:
        # Its parser takes neither an empty file nor a row of a megabyte.
        return pa.Table.from_pylist([from_json(row) for row in rows], SCHEMA)
    return table.replace_schema_metadata(SCHEMA.metadata)


def _name(part: int) -> str:
    return f"steps/part-{part:06}.parquet"


def row_of(step: Step) -> dict[str, object]:
    """As `SCHEMA` has it."""
    calls = [{"name": each.call.name, "args": _arguments(each.call.arguments)} for each in step.own_calls]
    results = [
        {"name": each.call.name, "ok": each.outcome.ok, "result": each.outcome.text}
        for each in step.own_calls
    ]
    spoken = [said.as_json() for said in step.said if said.output or said.error or said.withheld]
    return {
        "step": step.number,
        "presses": step.presses,
        "harness_version": step.harness_version,
        **step.place._asdict(),
        "observation": step.observation,
        "text": step.text,
        "tool_calls": json.dumps(calls, ensure_ascii=False),
        "tool_results": json.dumps(results, ensure_ascii=False),
        "errors": sum(not each.outcome.ok for each in step.calls),
        "inputs": step.inputs,
        "milestones": step.milestones,
        "input_tokens": step.usage.input,
        "cached_tokens": step.usage.cached,
        "output_tokens": step.usage.output,
        "usd": step.usd,
        "seconds": step.seconds,
        "modules": json.dumps(spoken, ensure_ascii=False),
        "adapter_version": step.adapter_version,
    }


def _arguments(text: str) -> Json:
    try:
        parsed: Json = from_json(text, allow_inf_nan=False)
    except ValueError:
        return text
    return parsed
