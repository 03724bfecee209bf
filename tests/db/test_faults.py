import pytest


@pytest.mark.slow
def test_nothing_is_lost_when_the_server_is_killed_amid_reviews_imports_and_exports(backend, tmp_path, request):
    from benchmarks import faults  # which needs PostgreSQL's driver

    database = request.getfixturevalue("postgres") if backend == "postgresql" else None
    result = faults.measure(tmp_path, kills=2, reviewers=20, database=database)
    assert result["violations"] == []
    assert result["kills"] == 2
    assert min(result["acknowledged"]["decide"], result["imports"], result["exports"]) > 0
