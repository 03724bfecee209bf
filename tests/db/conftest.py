import pytest


@pytest.fixture(params=["sqlite", "postgresql"])
def backend(request):
    """Every test here that has a project runs on both databases."""
    return request.param
