"""The embedding model and the cross-encoder, on the CPU."""

import hashlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, Truncation

from tollcheck.core.errors import InputError
from tollcheck.finder.bert import Bert, Floats, Ids
from tollcheck.finder.hub import model_file
from tollcheck.llm import setting

EMBED_MODEL = "Xenova/all-MiniLM-L6-v2"
RERANK_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_ONNX = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_SAFETENSORS = "model.safetensors"
_MOST_TOKENS = 256


class _Model:
    """It reads one text at a time. In a batch, a quantised model's figures would depend on the other texts."""

    def __init__(self, name: str, files: Sequence[str], dimensions: int, kind: str) -> None:
        vocabulary, weights = model_file(name, ["tokenizer.json"]), model_file(name, files)
        config = model_file(name, ["config.json"]) if weights.name == _SAFETENSORS else None
        remedy = f"Name {kind}, as ONNX or as the safetensors of a BERT."
        try:
            tokenizer = Tokenizer.from_file(str(vocabulary))
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._network = Bert(weights, config) if config else _onnx(weights)
            tried = self._run("weight")
        except Exception as error:  # None of the three libraries has an error class of its own to catch.
            raise InputError(name, f"the model cannot be loaded: {error}", remedy) from error
        if tried.ndim != dimensions or (dimensions == 1 and tried.size != 1):
            raise InputError(name, "this is another kind of model", remedy)
        self.digest = _digest(weights, vocabulary)

    def _run(self, text: str | tuple[str, str]) -> Floats:
        tokens = self._tokenizer.encode(text)
        return self._network(np.array(tokens.ids, np.int64), np.array(tokens.type_ids, np.int64))


class Embedder(_Model):
    def __init__(self) -> None:
        name = setting("EMBED_MODEL") or EMBED_MODEL
        super().__init__(name, (*_ONNX, _SAFETENSORS), 2, "a sentence-embedding model")

    def vector(self, text: str) -> Floats:
        mean: Floats = self._run(text).mean(0)
        return mean / np.float32(np.linalg.norm(mean) or 1)

    def stored(self, texts: Sequence[str]) -> list[bytes]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return [vector.astype("<f2").tobytes() for vector in pool.map(self.vector, texts)]

    def matrix(self, stored: Sequence[bytes]) -> Floats:
        return np.frombuffer(b"".join(stored), "<f2").reshape(len(stored), -1).astype(np.float32)

    def nearest(self, text: str, matrix: Floats, count: int) -> dict[int, float]:
        """Rows, each with its cosine. Equal ones keep their order, which a threaded product's rounding would upset."""
        likeness = np.einsum("ij,j->i", matrix, self.vector(text))
        return {int(row): float(likeness[row]) for row in np.argsort(-likeness, kind="stable")[:count]}


class Reranker(_Model):
    def __init__(self) -> None:
        name = setting("RERANK_MODEL") or RERANK_MODEL
        super().__init__(name, (_SAFETENSORS, *_ONNX), 1, "a cross-encoder with one score")

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        from threadpoolctl import threadpool_limits

        # On products this small, BLAS threads spend longer waiting for each other than working.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(os.cpu_count()) as pool:
            return [float(logits[0]) for logits in pool.map(self._run, [(query, text) for text in texts])]


def _onnx(file: Path) -> Callable[[Ids, Ids], Floats]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(str(file), options, providers=["CPUExecutionProvider"])
    names = [each.name for each in session.get_inputs()]

    def run(ids: Ids, types: Ids) -> Floats:
        given = {"input_ids": ids, "token_type_ids": types, "attention_mask": np.ones_like(ids)}
        output: Floats = session.run(None, {name: given[name][None] for name in names})[0][0]
        return output

    return run


def _digest(*files: Path) -> str:
    whole = hashlib.sha256()
    for file in files:
        with file.open("rb") as opened:
            whole.update(hashlib.file_digest(opened, "sha256").digest())
    return whole.hexdigest()
