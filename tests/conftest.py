import pytest

from eroute.config.environment import Environment
from eroute.inference.model_cache import ModelCache


@pytest.fixture(scope="session")
def model_cache():
    """The user's own cache, so that real models are downloaded and converted once."""
    return ModelCache(Environment().model_cache)
