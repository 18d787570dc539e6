"""BERT's forward pass in NumPy. Importing this needs the `neural` extra."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Encoding, Tokenizer, Truncation

from ods_agent.core.text import printable

Matrix = NDArray[np.float32]

_MAX_TOKENS = 256
_MAX_CHARACTERS = 16 * _MAX_TOKENS
_BATCH = 16


class Bert:
    def __init__(self, config_file: Path, tokenizer_file: Path, weights_file: Path) -> None:
        config = json.loads(config_file.read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError("it is not a BERT model")
        self._layers: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._truncation = Truncation(min(_MAX_TOKENS, config["max_position_embeddings"]))
        self._tokenizer = Tokenizer.from_file(tokenizer_file).compile()
        self._weights: dict[str, Matrix] = {
            name.removeprefix("bert."): values.astype(np.float32, copy=False)
            for name, values in load_file(weights_file).items()
        }
        self.can_score = "classifier.weight" in self._weights
        self.version = f"{weights_file.resolve()} {weights_file.stat().st_mtime_ns}"
        self.embed([""])  # a missing weight shows now, not in the middle of a run

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        means = (states.mean(axis=0, dtype=np.float64) for states in self._read([_clean(text) for text in texts]))
        return [(mean / np.linalg.norm(mean)).round(5).tolist() for mean in means]

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        firsts = np.stack([states[0] for states in self._read([(_clean(a), _clean(b)) for a, b in pairs])])
        logits = self._dense("classifier", np.tanh(self._dense("pooler.dense", firsts)))
        return [float(logit) for logit in logits[:, -1]]

    def _read(self, inputs: Sequence[str | tuple[str, str]]) -> Iterator[Matrix]:
        """The last layer's states for each input, a row for each token."""
        encoded = [self._tokenizer.encode(item, padding=None, truncation=self._truncation) for item in inputs]
        for start in range(0, len(encoded), _BATCH):
            yield from self._forward(encoded[start : start + _BATCH])

    def _forward(self, batch: Sequence[Encoding]) -> list[Matrix]:
        # The inputs lie end to end, with no padding; only attention needs to tell them apart.
        cuts = list(accumulate(map(len, batch)))[:-1]
        rows = {
            "word": [token for item in batch for token in item.ids],
            "position": [at for item in batch for at in range(len(item))],
            "token_type": [kind for item in batch for kind in item.type_ids],
        }
        parts = [self._weights[f"embeddings.{table}_embeddings.weight"][ids] for table, ids in rows.items()]
        states = self._normalise("embeddings", np.sum(parts, axis=0))
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            views = [self._dense(f"{layer}.attention.self.{view}", states) for view in ("query", "key", "value")]
            attended = np.concatenate([self._attend(one) for one in np.split(np.stack(views), cuts, axis=1)])
            states = self._add(f"{layer}.attention.output", attended, states)
            states = self._add(f"{layer}.output", _gelu(self._dense(f"{layer}.intermediate.dense", states)), states)
        return np.split(states, cuts)

    def _attend(self, views: Matrix) -> Matrix:
        tokens = views.shape[1]
        query, key, value = views.reshape(3, tokens, self._heads, -1).transpose(0, 2, 1, 3)
        scores = query @ key.transpose(0, 2, 1) / math.sqrt(query.shape[-1])
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Matrix = shares @ value / shares.sum(axis=-1, keepdims=True)
        return mixed.transpose(1, 0, 2).reshape(tokens, -1)

    def _add(self, block: str, update: Matrix, states: Matrix) -> Matrix:
        return self._normalise(block, states + self._dense(f"{block}.dense", update))

    def _dense(self, name: str, states: Matrix) -> Matrix:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, block: str, states: Matrix) -> Matrix:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled: Matrix = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{block}.LayerNorm.weight"] + self._weights[f"{block}.LayerNorm.bias"]


def _gelu(x: Matrix) -> Matrix:
    """The tanh form, since NumPy has no erf."""
    result: Matrix = 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))
    return result


def _clean(text: str) -> str:
    return printable(text[:_MAX_CHARACTERS])
