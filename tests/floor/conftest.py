import pytest

from tests.floor.machines import Floor
from tests.floor.servers import Cluster


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path / "nats") as started:
        yield started


@pytest.fixture
def floor(tmp_path, cluster):
    machines = Floor(tmp_path, cluster)
    yield machines
    machines.stop()
