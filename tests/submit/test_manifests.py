"""jobs/, docker/ and the Makefile, as far as they can be checked with no Kubernetes and no Docker."""

import re
import shlex
import shutil
import subprocess
from importlib.metadata import version

import pytest
import yaml

from ch_ray.submit.order import prepare
from ch_ray.sweep.grid import read_grid
from ch_ray.training.words import read_training
from tests.playing import scripted
from tests.submit.manifests import JOBS, ROOT, manifest, operator_faults, pods, schema_faults

each_job = pytest.mark.parametrize("name", JOBS)


def test_there_is_a_job_for_a_provider_and_for_each_use_of_a_gpu():
    assert JOBS == ["colearn", "gpu-local", "gpu-vllm", "sweep"]


@each_job
def test_a_manifest_fits_kuberays_schema(name):
    assert schema_faults(manifest(name)) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("shutdownAfterJobFinishes", "shutdownAfterJobFinish"),
        ("runAsNonRoot", "runAsNonroot"),
        ("maxReplicas", "maxReplica"),
        ("secretKeyRef", "secretkeyRef"),
        ("token\n", "tokens\n"),
    ],
)
def test_a_misspelt_key_or_value_does_not(right, wrong):
    text = (ROOT / "jobs/gpu-vllm.yaml").read_text().replace(right, wrong)
    faults = schema_faults(yaml.safe_load(text))
    assert faults
    assert all(wrong.strip() in fault for fault in faults)


@each_job
def test_a_manifest_passes_the_operators_own_checks(name):
    assert operator_faults(manifest(name)) == []


@pytest.mark.parametrize(
    ("right", "wrong", "rule"),
    [
        ("name: ch-sweep", f"name: {'a' * 48}", "name"),
        ("shutdownAfterJobFinishes: true", "shutdownAfterJobFinishes: false", "ttl"),
        ("backoffLimit: 3", "backoffLimit: 3\n  submissionMode: InteractiveMode", "retry"),
        ("rayVersion: 2.61.0", "rayVersion: 2.51.0", "token"),
        ("minReplicas: 0", "minReplicas: 99", "replicas"),
    ],
)
def test_those_checks_refuse_what_the_operator_does(right, wrong, rule):
    text = (ROOT / "jobs/sweep.yaml").read_text().replace(right, wrong)
    assert operator_faults(yaml.safe_load(text)) == [rule]


@each_job
def test_a_job_is_guarded_scales_retries_and_cleans_up(name):
    job = manifest(name)
    spec, cluster = job["spec"], job["spec"]["rayClusterSpec"]
    assert (cluster["authOptions"], cluster["rayVersion"]) == ({"mode": "token"}, version("ray"))
    assert cluster["enableInTreeAutoscaling"]
    assert cluster["headGroupSpec"]["rayStartParams"]["num-cpus"] == "0"
    assert spec["shutdownAfterJobFinishes"]
    assert spec["backoffLimit"] > 0
    # An entry point that asked for a CPU would wait for one, and runtime_env is no place for a key.
    assert not [key for key in spec if re.match("entrypoint.|runtimeEnv", key)]
    for pod in pods(job):
        assert pod["securityContext"]["runAsNonRoot"]
        for container in pod["containers"] + pod.get("initContainers", []):
            assert container["securityContext"]["allowPrivilegeEscalation"] is False
            assert not [
                v for v in container.get("env", []) if "value" in v and re.search("KEY|TOKEN", v["name"])
            ]
    for pod in pods(job)[:-1]:
        assert pod["containers"][0]["envFrom"] == [{"secretRef": {"name": "ch-ray-keys"}}]
        assert {"name": "RAY_USAGE_STATS_ENABLED", "value": "0"} in pod["containers"][0]["env"]
        assert {"name": "RAY_USAGE_STATS_REPORT_URL", "value": "nowhere"} in pod["containers"][0]["env"]


@each_job
def test_an_entry_point_has_sound_settings_and_its_workers_can_hold_all_its_runs(name):
    job = manifest(name)
    line = job["spec"]["entrypoint"]
    program, kind, *words = shlex.split(line)
    assert (program, shlex.join([program, kind, *words])) == ("ch", line)
    assert prepare(kind, words, there=kind == "colearn").words == (kind, *words)
    grid = read_training(words).grid if kind == "colearn" else read_grid(words)
    runs, [group] = grid.runs, job["spec"]["rayClusterSpec"]["workerGroupSpecs"]
    pool, limits = runs[0].settings.pool, pods(job)[1]["containers"][0]["resources"]["limits"]
    assert pool.gpus == int(limits.get("nvidia.com/gpu", 0))
    assert int(limits["cpu"]) // pool.cpus * pool.runs * group["maxReplicas"] >= len(runs)


def test_the_vllm_job_asks_for_the_model_and_port_that_its_server_has():
    job = manifest("gpu-vllm")
    [server] = pods(job)[1]["initContainers"]
    model = read_grid(job["spec"]["entrypoint"].split()[2:]).runs[0].settings.model
    options = dict(each.partition("=")[::2] for each in server["args"])
    assert (model.name, model.base_url) == (
        server["command"][-1],
        f"http://{options['--host']}:{options['--port']}/v1",
    )


def test_the_vllm_jobs_entry_point_plays(ch, serve, tmp_path):
    words, server = manifest("gpu-vllm")["spec"]["entrypoint"].split()[1:], serve(scripted())
    here = (f"model.base_url={server.url('openai')}", "cluster=inline", f"out={tmp_path}")
    status, output, errors = ch(*words, *here, "seed=0", "limits.steps=1")
    assert (status, "2 finished" in output, len(server.requests)) == (0, True, 2), output + errors


def test_the_colearn_job_has_its_rom_on_every_node_and_the_image_that_holds_vllm():
    job = manifest("colearn")
    student = read_training(job["spec"]["entrypoint"].split()[2:]).student
    head, worker, _ = pods(job)
    for pod in (head, worker):
        [mount], [volume] = pod["containers"][0]["volumeMounts"], pod["volumes"]
        assert (mount["name"], mount["mountPath"]) == (volume["name"], student.rom.rpartition("/")[0])
    assert student.model.serve
    assert worker["containers"][0]["image"].endswith(":gpu")
    assert student.pool.gpus == student.model.server.gpus + 1


def test_the_images_run_as_the_manifests_user_and_keep_ray_from_probing():
    base = (ROOT / "docker/Dockerfile").read_text().split("\nFROM ")[1]
    assert f"\nUSER {pods(manifest('sweep'))[0]['securityContext']['runAsUser']}:" in base
    assert "echo '{}' > $HOME/ray_bootstrap_config.yaml" in base
    assert "RAY_USAGE_STATS_ENABLED=0" in base
    assert "RAY_USAGE_STATS_REPORT_URL=nowhere" in base


def test_compose_opens_only_the_dashboard_and_only_to_this_machine():
    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_bytes())["services"]
    assert [port for each in services.values() for port in each.get("ports", [])] == ["127.0.0.1:8265:8265"]
    assert all(
        each["environment"]["RAY_AUTH_TOKEN"].startswith("${RAY_AUTH_TOKEN:?") for each in services.values()
    )


def make(*words):
    if not shutil.which("make"):
        pytest.skip("needs make")
    return subprocess.run(["make", "--silent", "-C", ROOT, *words], capture_output=True, text=True)


@each_job
def test_make_kubernetes_fills_in_the_registry_and_the_bucket(name):
    places = ("REGISTRY=example.com:5000/me/", "BUCKET=gs://mine/study")
    text = make("kubernetes", f"JOB={name}", *places, "KUBECTL=sh -c cat").stdout
    job = yaml.safe_load(text)
    assert job["spec"]["entrypoint"].endswith(f" out=gs://mine/study/{name}")
    assert "my-bucket" not in text
    assert all(pod["containers"][0]["image"].startswith("example.com:5000/me/ch-ray:") for pod in pods(job))


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["BUCKET=s3://b"], "needs REGISTRY"),
        (["REGISTRY=r"], "needs BUCKET"),
        (["REGISTRY=r", "BUCKET=s3://b", "JOB=train"], "JOB is one of"),
    ],
)
def test_make_kubernetes_applies_nothing_that_is_incomplete(words, said):
    made = make("kubernetes", *words, "KUBECTL=echo applied")
    assert (made.returncode, said in made.stdout, "applied" in made.stdout) == (2, True, False)


def test_make_images_builds_stages_that_the_dockerfile_has():
    built = re.findall(r"--target (\w+) --tag ch-ray:\1", make("images", "DOCKER=echo").stdout)
    assert sorted(built) == sorted(
        re.findall(r"FROM base AS (\w+)", (ROOT / "docker/Dockerfile").read_text())
    )
    assert len(built) == 2
