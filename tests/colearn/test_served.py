"""As on a GPU worker: vLLM's stand-in serves the student, the Learner is real, and the folder is a bucket."""

import json
import tempfile

from ch_ray import api
from ch_ray.journal.events import Replied
from ch_ray.journal.segments import read_events
from tests.colearn.pupils import SMALL, Result
from tests.models.local.small import small_model
from tests.models.vllm.test_hosted import STAND_IN
from tests.s3 import s3_server


def test_the_one_gpu_preset_serves_each_adapter_and_goes_on_from_a_bucket_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(api, "write_report", lambda folder: None)
    student = f"model.name={small_model(tmp_path / 'small')}", f"model.server.command={json.dumps(STAND_IN)}"
    terse = "model.terse=true", "model.vision=false", "model.max_output_tokens=80", "agent.stateless=true"
    terse = *terse, "oracle_buttons=1"
    short = "demonstrations.worlds=[1]", "demonstrations.steps=2", "warmup.grpo.steps=0", "colearn.steps=2"
    words = "preset=one-gpu", *SMALL, *student, *terse, *short, "judge.threshold=2"
    with s3_server() as s3:
        for name, value in s3.environment.items():
            monkeypatch.setenv(name, value)
        for number in (1, 2):
            (disk := tmp_path / f"node-{number}").mkdir()
            monkeypatch.setattr(tempfile, "tempdir", str(disk))
            done = Result(api.colearn(*words, f"colearn.iterations={number}", out=s3.address("a")))
        assert [(each.played, each.live, each.labels) for each in done.iterations] == [(0, 1, 2), (1, 2, 2)]
        answered = [each.reply.adapter for each in read_events(done.runs[0]) if isinstance(each, Replied)]
        assert answered == ["warmup-v0"] * 2 + ["student-v1"] * 2
        kept = [done.folder.list(f"students/student/adapters/000{number}") for number in (1, 2)]
        assert [any("optimizer" in name for name in names) for names in kept] == [False, True]
