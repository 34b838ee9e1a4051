"""A task that lives in another process, in any language: a line of JSON to it, and a line back."""

import io
import json
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress

from PIL import Image
from pydantic import ConfigDict, Field, ValidationError

from ch_ray.envs.protocol import IllegalActionError
from ch_ray.envs.tasks.task import Seen, Task
from ch_ray.errors import RunError, UsageError
from ch_ray.values import JsonObject, Value, explain, last_line, shorten

_LONGEST_ANSWER = 16 << 20
_PARTING_SECONDS = 2


class Answer(Value):
    """To `{"reset": SEED}` and to `{"act": ACTION}`."""

    model_config = ConfigDict(extra="ignore")

    observation: str
    completed: bool
    brief: str | None = None
    state: JsonObject = Field(default_factory=dict)
    image: bytes | None = None
    """A PNG or JPEG, in base64."""
    feedback: str = ""
    refused: bool = False
    """The action was not allowed, and `feedback` says why."""
    lost: bool = False
    score: float | None = Field(None, ge=0, le=100)


class ProcessTask(Task):
    """Subclass it with a `goal` and a `command`. Each episode starts the command, and ends its input."""

    command: Sequence[str]
    seconds: float = 60
    """How long one answer may take."""

    def __init__(self, seed: int) -> None:
        if isinstance(self.command, str):
            raise UsageError(f"{type(self).__name__}.command is a list of words, and not one text.")
        self._name = shorten(" ".join(map(str, self.command)), 120)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - `close` closes it
        self._unread = b""
        try:
            self._process = subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                bufsize=0,
                # Ctrl-C is for `ch`, which stops the run cleanly.
                start_new_session=True,
            )
        except OSError as error:
            self._errors.close()
            raise UsageError(f"The task's command, {self._name}, did not start: {error.strerror}.") from None
        try:
            self.answer = self._ask({"reset": seed})
        except BaseException:
            self.close()
            raise

    def observe(self) -> Seen:
        return Seen(self.answer.observation, self.answer.brief, self.answer.state)

    def act(self, action: str) -> str:
        self.answer = self._ask({"act": action})
        if self.answer.refused:
            raise IllegalActionError(self.answer.feedback)
        return self.answer.feedback

    def completed(self) -> bool:
        return self.answer.completed

    def lost(self) -> bool:
        return self.answer.lost

    def score(self) -> float:
        return super().score() if self.answer.score is None else self.answer.score

    def image(self) -> Image.Image | None:
        if self.answer.image is None:
            return None
        try:
            return Image.open(io.BytesIO(self.answer.image), formats=("PNG", "JPEG")).convert("RGB")
        except (OSError, Image.DecompressionBombError):
            raise self._failure("sent an image that is no PNG or JPEG") from None

    def close(self) -> None:
        process = self._process
        for stream in (process.stdin, process.stdout, self._errors):
            assert stream
            stream.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_PARTING_SECONDS)
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _ask(self, request: JsonObject) -> Answer:
        assert self._process.stdin
        # If it has ended, reading says so.
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
        deadline = time.monotonic() + self.seconds
        # Libraries print banners, and those are not answers.
        while not (line := self._line(deadline)).startswith(b"{"):
            pass
        try:
            return Answer.model_validate_json(line)
        except ValidationError as error:
            raise self._failure(f"gave an answer that cannot be read ({explain(error)})") from None

    def _line(self, deadline: float) -> bytes:
        output = self._process.stdout
        assert output
        poller = select.poll()
        poller.register(output, select.POLLIN)
        while b"\n" not in self._unread:
            if len(self._unread) > _LONGEST_ANSWER:
                raise self._failure(f"gave an answer over the limit of {_LONGEST_ANSWER >> 20} MB")
            if (left := deadline - time.monotonic()) <= 0 or not poller.poll(left * 1000):
                raise self._failure(f"did not answer within {self.seconds:g} s (is its output flushed?)")
            if not (data := output.read(1 << 20)):
                raise self._failure("ended")
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        return line.removeprefix(b"\xef\xbb\xbf").strip()

    def _failure(self, what: str) -> RunError:
        size = os.fstat(self._errors.fileno()).st_size
        said = os.pread(self._errors.fileno(), 2000, max(size - 2000, 0)).decode(errors="replace").strip()
        last = f" Its last words: {shorten(last_line(said), 200)}" if said else ""
        return RunError(f"The task's command, {self._name}, {what}.{last}")
