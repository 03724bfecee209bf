"""The training loop. The data and the result do not depend on how many processes share it, or on interruptions."""

import math
import os
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import broadcast_object_list
from transformers import get_cosine_schedule_with_warmup

from reviewer_models import ModelError, devices
from reviewer_models.prefetch import ahead
from reviewer_models.records import Progress, Recipe, Trained

STATE = "checkpoint.pt"
_WARMUP, _DECAY = 0.03, 0.05
_SAVE_EVERY_S = 120


class Team:
    """The processes that train together: this one alone, unless `accelerate launch` or `torchrun` started it."""

    def __init__(self) -> None:
        sharing = DistributedDataParallelKwargs(find_unused_parameters=True)
        self.accelerator = Accelerator(cpu=devices.best().is_cpu, mixed_precision="no", kwargs_handlers=[sharing])
        self.device = devices.best(place=self.accelerator.device)
        self.rank: int = self.accelerator.process_index
        self.size: int = self.accelerator.num_processes


@dataclass(frozen=True)
class Task:
    model: torch.nn.Module
    """Called with what `load` gives, it returns that part's share of the whole batch's loss."""
    examples: int
    load: Callable[[Sequence[int], Sequence[int], int], Any]
    """From some examples, the whole batch that they are in, and the step."""
    at_once: int
    """How many examples a device takes. Gradients add up over the rest of the batch."""
    groups: Mapping[str, tuple[Sequence[torch.nn.Parameter], float]]
    """By part, what is trained and the factor on its learning rate."""
    threads: int = 1


def fit(team: Team, task: Task, recipe: Recipe, folder: Path, progress: Progress) -> Trained:
    """Continues from the state in `folder`, and keeps it there until the caller removes it."""
    size = max(team.size, min(recipe.batch_size, task.examples))
    steps = math.ceil(recipe.epochs * task.examples / size)
    steps = min(steps, recipe.max_steps or steps)
    groups: list[dict[str, Any]] = [
        {"params": its, "lr": recipe.learning_rate * factor} for its, factor in task.groups.values() if its
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=_DECAY)
    schedule = get_cosine_schedule_with_warmup(optimizer, int(_WARMUP * steps), steps)
    frozen = {name for name, its in task.model.named_parameters(remove_duplicate=False) if not its.requires_grad}
    losses: list[float] = []

    def save() -> None:
        if team.rank == 0:
            weights = {name: its for name, its in task.model.state_dict().items() if name not in frozen}
            torch.save([weights, optimizer.state_dict(), schedule.state_dict(), losses], folder / f"{STATE}.new")
            os.replace(folder / f"{STATE}.new", folder / STATE)

    has_state = team.rank == 0 and (folder / STATE).exists()
    if state := broadcast_object_list([torch.load(folder / STATE, "cpu") if has_state else None])[0]:
        weights, of_optimizer, of_schedule, earlier_losses = state
        task.model.load_state_dict(weights, strict=False)
        optimizer.load_state_dict(of_optimizer)
        schedule.load_state_dict(of_schedule)
        losses += earlier_losses
    model = team.accelerator.prepare(task.model.train())
    begun = len(losses)
    saved = time.monotonic()
    parts = _parts(team, task, recipe.seed, size, range(begun, steps))
    total = torch.zeros(())
    is_whole = True
    try:
        for inputs, is_last in ahead(lambda its: (task.load(*its[:3]), its[3]), parts, task.threads, task.threads + 1):
            torch.manual_seed(hash((recipe.seed, len(losses), team.rank)))
            with nullcontext() if is_last else team.accelerator.no_sync(model):
                loss = model(inputs)
                (loss * team.size).backward()  # the processes' gradients are averaged
            total = total + loss.detach()
            if not is_last:
                continue
            mean, total = float(team.accelerator.reduce(total)), torch.zeros(())
            if not math.isfinite(mean):
                raise ModelError(f"The loss ran away at step {len(losses) + 1}. Try a lower --learning-rate.")
            is_whole = False
            torch.nn.utils.clip_grad_norm_([its for group in groups for its in group["params"]], 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            losses.append(mean)
            is_whole = True
            if time.monotonic() > saved + _SAVE_EVERY_S:
                save()
                saved = time.monotonic()
            progress(f"Training, loss {fmean(losses[-20:]):.2f}", len(losses), steps)
    except KeyboardInterrupt:
        if is_whole:
            save()
        raise
    team.accelerator.free_memory()
    tenth = max(1, steps // 10)
    counts = {part: sum(its.numel() for its in trained) for part, (trained, _) in task.groups.items() if trained}
    ends = fmean(losses[:tenth]), fmean(losses[-tenth:])
    return Trained(steps, begun, ends, team.device.place.type, team.size, counts)


def _parts(
    team: Team, task: Task, seed: int, size: int, steps: range
) -> Iterator[tuple[Sequence[int], Sequence[int], int, bool]]:
    """This process's examples, their batch, its step, and whether they end it. A batch can span two epochs."""

    @lru_cache(2)
    def order(epoch: int) -> list[int]:
        return random.Random(f"{seed} {epoch}").sample(range(task.examples), task.examples)

    for step in steps:
        batch = [order(at // task.examples)[at % task.examples] for at in range(step * size, (step + 1) * size)]
        own = batch[team.rank :: team.size]
        for first in range(0, len(own), task.at_once):
            yield own[first : first + task.at_once], batch, step, first + task.at_once >= len(own)
