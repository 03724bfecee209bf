"""Where a model runs, and in which precision."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

import torch
import transformers

# Their advice and progress bars are meant for programmers, and would bury the messages that matter here.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True)
class Device:
    place: torch.device
    dtype: torch.dtype

    @property
    def is_cpu(self) -> bool:
        return self.place.type == "cpu"

    def autocast(self) -> AbstractContextManager[object]:
        lower = self.dtype != torch.float32
        return torch.autocast(self.place.type, self.dtype if lower else None, enabled=lower)


def best(*, full_precision: bool = False, place: torch.device | None = None) -> Device:
    """Return a GPU if there is one, with bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    place = place or torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")
    if place.type == "cuda":
        has_half = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_half = place.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return Device(place, torch.bfloat16 if has_half and not full_precision else torch.float32)
