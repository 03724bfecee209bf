import pytest

from reviewer import ReviewerError


def test_filters_narrow_the_queue_whatever_the_spelling(job):
    rows = "a.jpg,test,tomato,leaf mold,Kenya\nb.jpg,train,tomato,late blight,India\nc.jpg,train,corn,rust,Kenya"
    job.source("council", f"image,split,crop,disease,country\n{rows}")
    job.source("model", "image,crop,disease\nb.jpg,potato,late blight")

    def listed(**wanted):
        return sorted(job.project.queue(**wanted).image)

    assert listed(crop="Tomato") == sorted(job.queue(crop="tomato")) == ["a.jpg", "b.jpg"]
    assert listed(crop="maize") == listed(where={"country": "kenya", "split": "train"}) == ["c.jpg"]
    assert listed(disease="Late_Blight") == listed(source="model") == listed(source="model", crop="potato") == ["b.jpg"]
    job.decide("a.jpg", crop="potato")
    job.reject("c.jpg")
    job.skip("b.jpg")
    assert [listed(status=status) for status in ("settled", "skipped", "rejected")] == [["a.jpg"], ["b.jpg"], ["c.jpg"]]
    assert (listed(status="settled", crop="potato"), listed(status="settled", crop="tomato")) == (["a.jpg"], [])
    for wrong, message in (
        ({"where": {"soil": "clay"}}, "split, country"),
        ({"status": "done"}, "disputed"),
        ({"crop": "tomatoe"}, "names"),
    ):
        with pytest.raises(ReviewerError, match=message):
            listed(**wrong)


def test_a_split_is_found_under_any_usual_spelling_and_a_misspelt_one_is_refused(plantdoc):
    assert len(plantdoc.queue(split="validation")) == len(plantdoc.queue(split="valid")) == 240
    with pytest.raises(ReviewerError, match=r"'tset'\. Choose from: test, train, valid"):
        plantdoc.queue(split="tset")


def test_an_unknown_name_says_how_each_front_lists_the_names(job):
    with pytest.raises(ReviewerError) as refusal:
        job.usual().project.queue(crop="tomatoe")
    assert "`names()`" in str(refusal.value)
    assert "`reviewer names`" in refusal.value.message.worded("cli")


def test_asking_for_a_split_before_there_are_any_says_where_they_come_from(job):
    job.source("council", "image,crop,disease\na.jpg,maize,rust")
    with pytest.raises(ReviewerError, match="The first export draws them"):
        job.project.queue(split="test")
