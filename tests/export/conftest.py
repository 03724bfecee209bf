import pytest


@pytest.fixture
def reviewed(job):
    job.usual().decide("a.jpg", disease="leaf mold")
    job.reject("b.jpg")
    job.decide("c.jpg", about={"probable": True})
    return job


@pytest.fixture
def load(tmp_path):
    """As a trainer would, with nothing but the folder's name."""
    import datasets

    return lambda folder: datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "hf"))


@pytest.fixture
def varied(job):
    """Settled photos in two splits, with every field, odd text, and one corrected diagnosis and caption."""
    job.source(
        "council",
        """
        image,split,crop,disease,pest,further,stage,severity,caption
        a.jpg,train,tomato,early blight,,,,mild,Dark rings.
        b.jpg,train,tomato,late blight,none,leaf mold,late,severe,"Wet, “dark” <image> blotches."
        c.jpg,train,maize,none,aphids,,,,=SUM(A1)
        d.jpg,test,apple,healthy,,,,,
        e.jpg,test,ጤፍ,ዋግ,,,,,
        """,
    )
    job.decide("a.jpg", "Ann", disease="septoria leaf spot", caption="Small grey spots.")
    for name in "bcde":
        job.decide(f"{name}.jpg", "Ann")
    return job
