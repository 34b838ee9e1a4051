"""Stand-ins for the weights, for tests of the loop's logic. test_on_ray.py has the real ones."""

import json
import re
from pathlib import Path

from ch_ray import api
from ch_ray.colearn import school
from ch_ray.colearn.learning.receipts import RECEIPT, finished, receipt
from ch_ray.colearn.lessons import Update
from ch_ray.colearn.records import read_history
from ch_ray.colearn.shards import read_shard
from ch_ray.journal.folder import open_folder
from ch_ray.journal.ledger import read_run
from ch_ray.journal.roster import member_folder, read_roster
from ch_ray.models.adapters import ADAPTER_FILES
from ch_ray.models.protocol import Assistant, Reply
from ch_ray.runner import casting
from ch_ray.tenancy import Tenancy
from tests.playing import DONE, call, press, role_of, step_of, told

SMALL = ("cluster=inline", "harness=minimal", "colearn.iterations=2", "colearn.steps=4", "colearn.held_out=0")
WINDOWS = ("judge.window=2", "judge.stride=2")
TASK = ("task=hanoi", "agent.tools=[press_buttons]")


def wander(request):
    if role_of(request) != "agent":
        return DONE
    if request.tools[0].name == "act":
        # The smallest disk goes round, which is always allowed and never wins.
        peg = re.findall(r"([ABC]): (?:\d )*1\b", told(request))[-1]
        return call("act", action=f"{peg} {'BCA'['ABC'.index(peg)]}")
    return press("LEFT" if step_of(request) % 2 else "RIGHT")


def marks(share):
    return Assistant(text=json.dumps(dict.fromkeys(("progress", "action", "reasoning", "format"), share)))


def marked(request):
    """The steps that a judge is asked to mark."""
    asked = request.messages[0].text.partition("# The steps to mark")[2]
    return [int(each) for each in re.findall(r"(?m)^Step (\d+) at", asked)]


def relabelled(request):
    return int(re.findall(r"(?m)^Step (\d+) at", request.messages[0].text)[-1])


class Classroom:
    def __init__(self, monkeypatch, tmp_path, serve):
        self.policy, self.worse = wander, lambda course: None
        self.requests, self.courses, self.log = [], [], []
        self.home, self._serve = tmp_path, serve
        monkeypatch.setattr(casting, "_WEIGHTS", Tenancy(lambda settings: _Student(self)))
        monkeypatch.setattr(school, "Learner", lambda model, lora: _Learner(self))

    def colearn(self, *words, out="out", **keywords):
        address = out if "://" in out else self.home / out
        return Result(api.colearn(*SMALL, *WINDOWS, *words, f"out={address}", **keywords))

    def hire(self, who, script):
        """A scripted judge or teacher, over real HTTP: its server, and the words that name it."""
        server = self._serve(script)
        words = {"": "openai", ".name": "scripted", ".base_url": server.url("openai"), ".price.input": 10}
        words[".price.output"] = 0
        return server, [f"{who}.model{key}={value}" for key, value in words.items()]


class Result:
    def __init__(self, status):
        self.status, self.folder = status, open_folder(status.dir)
        self.students = read_history(self.folder).students
        self.student = next(iter(self.students))
        self.iterations = self.students[self.student].iterations

    def rows(self, number):
        return read_shard(self.folder, f"students/{self.student}/shards/{number:04}.parquet").rows

    @property
    def runs(self):
        return [member_folder(self.folder, each.name) for each in read_roster(self.folder).members]

    @property
    def ledgers(self):
        return list(map(read_run, self.runs))

    @property
    def essence(self):
        """All that must be the same however often it was broken off."""
        records = [each.model_dump(exclude={"update": {"adapter"}, "usd": True}) for each in self.iterations]
        played = [[(step.inputs, step.adapter_version) for step in each.recent] for each in self.ledgers]
        return records, [self.rows(each.number) for each in self.iterations], played


class _Student:
    def __init__(self, room):
        self._room = room
        room.log.append("load")

    async def reply(self, request):
        self._room.requests.append(request)
        assert not request.adapter or Path(request.adapter.folder, ADAPTER_FILES[1]).is_file()
        return Reply(
            message=self._room.policy(request), adapter=request.adapter.name if request.adapter else ""
        )

    async def close(self):
        self._room.log.append("unload")


class _Learner:
    def __init__(self, room):
        self._room = room

    async def train(self, course):
        if done := finished(course):
            return done
        assert not course.start or Path(course.start.folder, "optimizer.safetensors").is_file()
        self._room.courses.append(course)
        self._room.log.append("train")
        update = Update(
            adapter=course.into, lessons=len(course.lessons), steps=1, worse=self._room.worse(course)
        )
        folder = Path(course.into.folder)
        folder.mkdir(parents=True)
        for name in (*ADAPTER_FILES, "optimizer.safetensors"):
            (folder / name).write_text("{}")
        (folder / RECEIPT).write_bytes(receipt(course, update))
        return update

    async def check(self):
        pass

    async def rest(self):
        self._room.log.append("rest")

    async def close(self):
        pass
