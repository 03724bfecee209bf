"""The `models` extra: saying how to install it, and turning its errors into the product's."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer_models import ModelError, checkpoints
from reviewer_models.checkpoints import Checkpoint

Named = str | os.PathLike[str]

DEFAULT_MODEL = "google/siglip2-base-patch16-224"
_PACKAGES = ("torch", "torchvision", "transformers", "peft", "timm", "accelerate")


def how_to_install() -> str | None:
    """None where it is installed."""
    if not (lacking := [name for name in _PACKAGES if not find_spec(name)]):
        return None
    # pip takes the name to mean what is installed, whether that came from a checkout, a wheel or git.
    command = f'"{sys.executable}" -m pip install "crop-reviewer[models]"'
    return f"Models need the models extra, and this Python lacks {', '.join(lacking)}. Install it with:\n{command}"


@contextmanager
def required() -> Iterator[None]:
    if message := how_to_install():
        raise ReviewerError(message)
    try:
        yield
    except ModelError as error:
        raise ReviewerError(str(error)) from error
    except RuntimeError as error:
        if type(error).__name__ != "OutOfMemoryError":
            raise
        raise ReviewerError("The GPU is out of memory. Give a smaller --batch-size, or a smaller model.") from error


def find(model: Named, adapter: Named | None, progress: Progress) -> Checkpoint:
    progress("Finding the model", 0, None)
    return checkpoints.find(os.fspath(model), os.fspath(adapter) if adapter else None, progress)


@contextmanager
def model_if_named(model: Named | None, adapter: Named | None, progress: Progress) -> Iterator[Checkpoint | None]:
    """For work that needs the extra only if it is given a model."""
    if adapter and not model:
        raise ReviewerError("--adapter goes with --model. An adapter's folder can also be given as the model.")
    with required() if model else nullcontext():
        yield find(model, adapter, progress) if model else None
