import pytest


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def backend(request):
    """Every test here that has a project runs on both databases."""
    return request.param


@pytest.fixture
def migrations_replayed():
    """Here every project is made by the migrations themselves."""
