"""What people export for, and the formats that serve each purpose."""

from dataclasses import dataclass

from reviewer.messages import Message


@dataclass(frozen=True)
class Purpose:
    name: str
    formats: tuple[str, ...]
    """The names of its formats. The first is the one recommended."""

    @property
    def title(self) -> Message:
        return Message(f"export.purpose.{self.name}")


PURPOSES = (
    Purpose("spreadsheet", ("csv",)),
    Purpose("classifier", ("four-head", "imagefolder", "class-folders", "parquet")),
    Purpose("vision_language", ("llava", "trl-sft", "trl-dpo", "llama-factory", "qwen-vl", "cddm")),
    Purpose("benchmark", ("leafbench",)),
    Purpose("sharing", ("parquet", "imagefolder")),
)
