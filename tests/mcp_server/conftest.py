import pytest

from tests.mcp_server.client import connected


@pytest.fixture
def assistant():
    with connected() as assistant:
        yield assistant
