"""A transformers vision-language model, with or without a PEFT adapter."""

from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from reviewer_models.checkpoints import Checkpoint, loading
from reviewer_models.devices import Device


class VisionLanguage:
    side = 512
    _LONGEST = 1024  # some models spend tokens on every pixel that they are given

    def __init__(self, checkpoint: Checkpoint, device: Device) -> None:
        self.device = device
        self.batch_size = 4 if device.is_cpu else 16
        with loading(checkpoint):
            self.processor = AutoProcessor.from_pretrained(checkpoint.folder, trust_remote_code=False)
            self.model: Any = AutoModelForImageTextToText.from_pretrained(
                checkpoint.folder, trust_remote_code=False, dtype=device.dtype, device_map={"": device.place}
            )
            if checkpoint.adapter:
                from peft import PeftModel

                self.model = PeftModel.from_pretrained(self.model, checkpoint.adapter.folder)
        self.model.eval()
        images = self.processor.image_processor
        if getattr(images, "do_image_splitting", False) and hasattr(images, "max_image_size"):
            # SmolVLM would enlarge each photo and cut it into 17 tiles, at 17 times the cost.
            images.do_image_splitting, images.size = False, images.max_image_size

    def text(self, turns: Sequence[str]) -> str:
        """Return questions and answers in the model's chat format. After a question, it asks for the answer."""
        if not self.processor.chat_template:
            return f"{getattr(self.processor, 'image_token', '')}{' '.join(turns)}"
        contents = [[{"type": "text", "text": turn}] for turn in turns]
        contents[0].insert(0, {"type": "image"})
        messages = [{"role": "assistant" if n % 2 else "user", "content": parts} for n, parts in enumerate(contents)]
        return str(self.processor.apply_chat_template(messages, add_generation_prompt=bool(len(turns) % 2)))

    def inputs(self, photos: Sequence[Image.Image], texts: Sequence[str]) -> Any:
        """Return a batch that is padded on the left, so that every text ends at the last place."""
        tokenizer, fitted = self.processor.tokenizer, [photo.copy() for photo in photos]
        for photo in fitted:
            photo.thumbnail((self._LONGEST, self._LONGEST))
        tokenizer.padding_side = "left"
        has_bos = bool(tokenizer.bos_token) and texts[0].startswith(tokenizer.bos_token)
        options = {"padding": True, "add_special_tokens": not has_bos, "return_tensors": "pt"}
        batch = self.processor(images=[[photo] for photo in fitted], text=list(texts), **options)
        return batch.to(self.device.place, self.device.dtype)

    @torch.no_grad()
    def ask(self, photos: Sequence[Image.Image], questions: Sequence[str], max_tokens: int) -> list[str]:
        """Return the likeliest reply to each question about its photo."""
        inputs = self.inputs(photos, [self.text([question]) for question in questions])
        tokens = self.model.generate(**inputs, max_new_tokens=max_tokens, do_sample=False)
        new = tokens if self.model.config.is_encoder_decoder else tokens[:, inputs["input_ids"].shape[1] :]
        return [reply.strip() for reply in self.processor.batch_decode(new, skip_special_tokens=True)]
