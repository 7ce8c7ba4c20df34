"""The paper's method, from its description: transformers' greedy `generate` in float32, in batches of 8."""

from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from eroute.config.environment import Environment
from eroute.config.tasks import Encoders
from eroute.inference.model_cache import ModelCache
from eroute.inference.translators.tags import fill_prompt

BATCH = 8


class PaperMethod:
    def __init__(self, translator: Path, prompt: str = "") -> None:
        cache = ModelCache(Environment().model_cache)
        self.direct, self.english = (
            SentenceTransformer(str(cache.fetch(ref).source)) for _, ref in Encoders()
        )
        self.tokenizer = AutoTokenizer.from_pretrained(translator)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(translator, dtype=torch.float32)
        self.prompt = prompt
        self.output_tokens: list[int] = []

    def translate(self, texts: list[str], language: str) -> list[str]:
        options = {}
        if self.model.config.model_type == "m2m_100":
            self.tokenizer.src_lang = language
            options["forced_bos_token_id"] = self.tokenizer.convert_tokens_to_ids("eng_Latn")
        english = []
        for start in range(0, len(texts), BATCH):
            prompted = [fill_prompt(self.prompt, language) + text for text in texts[start : start + BATCH]]
            inputs = self.tokenizer(prompted, padding=True, return_tensors="pt")
            # The same guard against loops as eroute's.
            most = 2 * inputs["input_ids"].shape[1] + 10
            output = self.model.generate(
                **inputs, num_beams=1, do_sample=False, max_new_tokens=most, **options
            )
            self.output_tokens += (output != self.tokenizer.pad_token_id).sum(dim=1).tolist()
            english += self.tokenizer.batch_decode(output, skip_special_tokens=True)
        return english

    def translate_path(self, texts: list[str], language: str) -> None:
        self.english.encode(self.translate(texts, language), batch_size=128)

    def both_paths(self, texts: list[str], language: str) -> None:
        self.direct.encode(texts, batch_size=128)
        self.translate_path(texts, language)
