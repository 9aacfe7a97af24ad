"""A BERT encoder in NumPy, for models that are published as safetensors. It spares the install of PyTorch."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]


class Bert:
    """Called with one text's tokens, it gives a classifier's logits, or else a vector for each token."""

    def __init__(self, weights: Path, config: Path) -> None:
        settings = json.loads(config.read_bytes())
        kind = settings.get("model_type"), settings.get("hidden_act"), settings.get("position_embedding_type")
        if kind not in (("bert", "gelu", "absolute"), ("bert", "gelu", None)):
            raise ValueError("it is not a plain BERT, and has no ONNX file")
        self._layers, self._heads = int(settings["num_hidden_layers"]), int(settings["num_attention_heads"])
        self._epsilon = float(settings["layer_norm_eps"])
        self._weights: dict[str, Floats] = {
            name.removeprefix("bert."): each.astype(np.float32, copy=False) for name, each in load_file(weights).items()
        }

    def __call__(self, ids: Ids, types: Ids) -> Floats:
        looked_up = {"word": ids, "token_type": types, "position": np.arange(len(ids))}
        parts = [self._weights[f"embeddings.{name}_embeddings.weight"][at] for name, at in looked_up.items()]
        state = self._norm("embeddings", parts[0] + parts[1] + parts[2])
        for layer in range(self._layers):
            state = self._layer(f"encoder.layer.{layer}", state)
        if "classifier.weight" not in self._weights:
            return state
        return self._dense("classifier", np.tanh(self._dense("pooler.dense", state[0])))

    def _layer(self, name: str, state: Floats) -> Floats:
        attended = self._dense(f"{name}.attention.output.dense", self._attend(f"{name}.attention.self", state))
        state = self._norm(f"{name}.attention.output", state + attended)
        wide = _gelu(self._dense(f"{name}.intermediate.dense", state))
        return self._norm(f"{name}.output", state + self._dense(f"{name}.output.dense", wide))

    def _attend(self, name: str, state: Floats) -> Floats:
        query, key, value = (
            self._dense(f"{name}.{part}", state).reshape(len(state), self._heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) * query.shape[-1] ** -0.5
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed: Floats = (shares / shares.sum(-1, keepdims=True)) @ value
        return mixed.swapaxes(0, 1).reshape(state.shape)

    def _dense(self, name: str, state: Floats) -> Floats:
        return state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, name: str, state: Floats) -> Floats:
        even: Floats = (state - state.mean(-1, keepdims=True)) / np.sqrt(state.var(-1, keepdims=True) + self._epsilon)
        return even * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(x: Floats) -> Floats:
    """The usual approximation by tanh, since NumPy has no error function."""
    curved: Floats = 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))
    return curved
