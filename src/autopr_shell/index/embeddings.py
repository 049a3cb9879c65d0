"""A sentence-embedding model in ONNX form, run on this machine. Needs the `semantic` extra."""

import os
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import huggingface_hub
import numpy as np
from tokenizers import Tokenizer, Truncation

from autopr_core.errors.locate import EmbeddingModelUnavailable
from autopr_core.text import one_line, shorten
from autopr_shell.failure import Failed

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it reports to its maker unless told before it loads
import onnxruntime

_FILES = ("tokenizer.json", "onnx/model.onnx")
_MAX_TOKENS = 128


@dataclass(frozen=True)
class Embedder:
    identity: str  # changes with the weights
    tokenizer: Any
    session: Any

    @classmethod
    def load(cls, model: str) -> Self:
        """`model` is a folder, or a name on Hugging Face."""
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # crawls on a busy machine
        try:
            vocabulary, weights = (_model_file(model, name) for name in _FILES)
            tokenizer = Tokenizer.from_file(str(vocabulary)).compile()
            session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # the three libraries share no narrower class
            raise Failed(EmbeddingModelUnavailable(model, shorten(one_line(str(error)), 300))) from error
        identity = sha256(f"{weights.resolve()!r} {weights.stat().st_mtime_ns}".encode()).hexdigest()[:16]
        return cls(identity, tokenizer, session)

    def embed(self, text: str) -> bytes:
        """A float32 vector of length 1. One text at a time: on a CPU, batches only add padding."""
        encoding = self.tokenizer.encode(text, padding=None, truncation=Truncation(max_length=_MAX_TOKENS))
        ids = np.array([encoding.ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        taken = {each.name: inputs[each.name] for each in self.session.get_inputs()}
        tokens, *_ = self.session.run(None, taken)
        mean = tokens[0].mean(axis=0)
        return bytes((mean / np.linalg.norm(mean)).astype(np.float32).tobytes())


def _model_file(model: str, name: str) -> Path:
    if (folder := Path(model).expanduser()).is_dir():
        return folder / name
    cached = huggingface_hub.try_to_load_from_cache(model, name)  # so that later runs need no network
    return Path(cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(model, name))
