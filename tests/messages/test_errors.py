"""An error as a Python program sees it."""

import pytest

from reviewer import ReviewerError


def test_its_repr_gives_its_words(job):
    with pytest.raises(ReviewerError) as caught:
        job.usual().project.undo_name_change(7)
    assert repr(caught.value) == f"ReviewerError({str(caught.value)!r})"


@pytest.mark.parametrize("number", ["1200", 1200.0])
def test_it_can_be_worded_when_the_number_that_was_given_is_no_int(job, number):
    with pytest.raises(ReviewerError) as caught:
        job.usual().project.undo_separation(number)
    assert str(caught.value).startswith(f"There is no separation numbered {number}.")
