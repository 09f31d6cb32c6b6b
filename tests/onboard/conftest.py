import socket

import pytest


@pytest.fixture
def closed_port():
    """A loopback port of our own on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"socket://127.0.0.1:{reserved.getsockname()[1]}"
