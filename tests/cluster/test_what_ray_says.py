"""Ray's own errors and reports, made by hand so that no Ray need start."""

import traceback
from types import SimpleNamespace

import pytest
import ray
from ray.autoscaler.v2.schema import Stats
from ray.autoscaler.v2.utils import ClusterStatusParser
from ray.core.generated.autoscaler_pb2 import GetClusterStatusReply
from ray.exceptions import ActorDiedError, AuthenticationError, RayError, RayTaskError

from ch_ray.cluster import berth, driver
from ch_ray.cluster.protocol import ClusterError
from ch_ray.cluster.remote import plain_errors
from ch_ray.errors import RunError, UsageError
from ch_ray.runner.crew import LostError
from ch_ray.runner.settings import PoolSettings


class FussyError(Exception):
    """Like the providers' own, it cannot be unpickled."""

    def __init__(self, message, *, body):
        super().__init__(message)


def in_an_actor(error):
    return RayTaskError("call", "".join(traceback.format_exception(error)), error, ip="127.0.0.1")


@pytest.mark.parametrize(
    ("sent", "kind", "said"),
    [
        (in_an_actor(UsageError("No such ROM.")), UsageError, "^No such ROM.$"),
        (in_an_actor(FussyError("no answer", body="")), RunError, "failed with .*FussyError: no answer$"),
        (in_an_actor(ValueError(each for each in ())), RunError, "failed with ValueError"),
        (ActorDiedError(in_an_actor(ImportError("No module named 'pyboy'"))), LostError, "named 'pyboy'$"),
        (in_an_actor(ActorDiedError()), LostError, "^ActorDiedError$"),
    ],
)
def test_an_actors_own_fault_is_named_and_not_taken_for_a_loss(sent, kind, said):
    with pytest.raises(kind, match=said) as caught, plain_errors():
        raise RayError.from_bytes(sent.to_bytes())
    assert caught.type is kind


@pytest.mark.parametrize(
    ("address", "said"), [("127.0.0.1:1", "Set RAY_AUTH_TOKEN"), ("local", "would start a new Ray")]
)
def test_attach_tells_a_wrong_token_from_no_ray_and_starts_none(monkeypatch, address, said):
    def refuse(**_):
        raise AuthenticationError("Invalid or missing auth token")

    monkeypatch.setattr(ray, "init", refuse)
    monkeypatch.setenv("RAY_ADDRESS", address)
    with pytest.raises(ClusterError, match=said):
        driver._attach()


@pytest.mark.parametrize("stage", ["pending_instance_requests", "pending_instances"])
def test_a_node_that_an_autoscaler_is_starting_is_waited_for_however_long_it_takes(monkeypatch, stage):
    reply = GetClusterStatusReply()
    monkeypatch.setattr(berth, "placement_group", lambda _: None)
    monkeypatch.setattr(berth, "placement_group_table", lambda _: {"state": "PENDING"})
    monkeypatch.setattr(ray, "nodes", lambda: [{"Alive": True, "Resources": {}}])
    monkeypatch.setattr(ray, "get_runtime_context", lambda: SimpleNamespace(gcs_address=""))
    monkeypatch.setattr(
        berth,
        "get_cluster_status",
        lambda _: ClusterStatusParser.from_get_cluster_status_reply(reply, Stats()),
    )
    room = berth.Berth(PoolSettings(cpus=4, gpus=1, wait_seconds=0))
    getattr(reply.autoscaling_state, stage).add(ray_node_type_name="gpu")
    assert room.delay().startswith("waiting for a node with 4 CPU and 1 GPU")
    reply.Clear()
    with pytest.raises(ClusterError, match="nodes have 0 CPU and 0 GPU"):
        room.delay()
