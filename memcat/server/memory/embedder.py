"""A sentence-embedding model that runs in this process, on ONNX Runtime."""

from __future__ import annotations

import hashlib
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from memcat.model import UsageError

Vector = NDArray[np.float32]

_MOST_TOKENS = 256
_MOST_CHARACTERS = 16 * _MOST_TOKENS


class Embedder:
    def __init__(self, model: str) -> None:
        """`model` is a folder or a Hugging Face name."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # requests already run side by side
        onnxruntime.disable_telemetry_events()
        try:
            tokenizer = Tokenizer.from_file(str(_file(model, "tokenizer.json")))
            tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            weights = _file(model, "onnx/model.onnx")
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.embed("A model that cannot do this must fail now, and not at a recall.")
        except Exception as error:  # both libraries raise plain Exceptions
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
            raise UsageError(
                f"The embedding model {model} could not be loaded: {cause}.",
                "Give --model a Hugging Face name or a folder, with tokenizer.json and"
                " onnx/model.onnx. Without --semantic, recall goes by words.",
            ) from None
        with weights.open("rb") as file:
            self.id = hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def embed(self, text: str) -> Vector:
        """The mean of its tokens' vectors, at length 1."""
        ids = np.array([self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids], dtype=np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        ((tokens,), *_) = self._session.run(None, {name: given[name] for name in self._inputs})
        mean = tokens.mean(axis=0)
        return np.asarray(mean / np.sqrt(mean @ mean), dtype=np.float32)


def _file(model: str, name: str) -> Path:
    folder = Path(model).expanduser()
    if folder.is_dir():
        beside = folder / Path(name).name
        return beside if beside.exists() else folder / name
    # Once it is there, a start needs no network, and the model never changes under its vectors.
    cached = try_to_load_from_cache(model, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
