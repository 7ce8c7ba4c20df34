import pytest
import yaml

from eroute import __version__
from eroute.config.environment import Environment
from eroute.config.tasks import load_config
from eroute.server import DRAIN_SECONDS
from tests.deploy.shipped import DOCKER, output_of, program


@pytest.fixture(scope="module")
def objects():
    return list(yaml.safe_load_all(output_of(program("kubectl"), "kustomize", DOCKER / "kubernetes")))


def of_kind(objects, kind):
    return [one for one in objects if one["kind"] == kind]


@pytest.fixture
def pod(objects):
    return of_kind(objects, "Deployment")[0]["spec"]["template"]["spec"]


def test_everything_points_at_the_deployment(objects):
    [deployment] = of_kind(objects, "Deployment")
    [budget] = of_kind(objects, "PodDisruptionBudget")
    [autoscaler] = of_kind(objects, "HorizontalPodAutoscaler")
    selectors = [service["spec"]["selector"] for service in of_kind(objects, "Service")]
    selectors += [one["spec"]["selector"]["matchLabels"] for one in (deployment, budget)]
    assert selectors == [deployment["spec"]["template"]["metadata"]["labels"]] * 4
    assert autoscaler["spec"]["scaleTargetRef"]["name"] == deployment["metadata"]["name"]


def test_the_mounted_config_is_valid(objects, pod, tmp_path):
    [config] = of_kind(objects, "ConfigMap")
    assert {"name": "config", "configMap": {"name": config["metadata"]["name"]}} in pod["volumes"]
    (tmp_path / "eroute.yaml").write_text(config["data"]["eroute.yaml"])
    assert load_config(tmp_path / "eroute.yaml").tasks


def test_models_are_pulled_into_the_folders_that_the_server_reads(pod):
    [pull], [server] = pod["initContainers"], pod["containers"]
    assert pull["volumeMounts"] == server["volumeMounts"]
    assert pull["image"] == server["image"] == f"registry.example.com/eroute:{__version__}"


def test_replicas_share_their_database_and_keys_by_reference(objects, pod):
    variables = {one["name"]: one["valueFrom"] for one in pod["containers"][0]["env"]}
    assert set(variables) <= {f"EROUTE_{name.upper()}" for name in Environment.model_fields}
    secret = {name for name, source in variables.items() if "secretKeyRef" in source}
    assert secret == {"EROUTE_DATABASE_URL", "EROUTE_ADMIN_KEY", "EROUTE_API_KEY"}
    assert of_kind(objects, "Secret") == []
    assert pod["enableServiceLinks"] is False


def test_a_stopping_pod_has_time_to_drain(pod):
    _, pause = pod["containers"][0]["lifecycle"]["preStop"]["exec"]["command"]
    assert pod["terminationGracePeriodSeconds"] > int(pause) + DRAIN_SECONDS


def test_pods_run_as_the_image_s_user(pod):
    user = pod["securityContext"]
    assert user["runAsNonRoot"]
    assert f"\nUSER {user['runAsUser']}:{user['runAsGroup']}\n" in (DOCKER / "Dockerfile").read_text()
