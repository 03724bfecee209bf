import numpy as np

from reviewer.agreement import sampling


def test_a_later_import_that_was_decided_whole_is_sampled_no_further_than_the_first():
    imports, asked = np.array([1, 2] * 50), np.arange(100) < 20
    asked[imports == 2] = True
    assert [(len(s.photos), s.sampled) for s in sampling.strata(np.arange(100), imports, asked)] == [(100, 20)]


def test_the_audit_goes_past_an_earlier_import_and_not_past_a_later_one():
    order, blind = np.arange(30), np.arange(5, 30)
    imports = np.array([1, 3, *[2] * 28])
    assert sampling.overtaken(order, imports, blind).tolist() == [0, *range(2, 10)]
