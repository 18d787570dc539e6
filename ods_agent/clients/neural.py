"""The two small models of the `neural` extra. Nothing heavy is imported or loaded before its first use."""

import hashlib
import json
import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ods_agent.core.config.settings import Settings, user_folder
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.safe_files import private_folder, write_whole
from ods_agent.core.steps import Recorder
from ods_agent.core.text import shorten
from ods_agent.language.detection import language_of

if TYPE_CHECKING:
    from ods_agent.clients.bert import Bert

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_KEPT_VECTORS = 1_000


@cache
def installed() -> bool:
    return all(map(find_spec, ("huggingface_hub", "numpy", "safetensors", "tokenizers")))


class Encoder:
    def __init__(self, settings: Settings) -> None:
        self._model = _LazyModel(settings.neural.embedding_model, "neural.embedding_model", settings.working_dir)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A vector of length 1 for each text. Those of a batch are kept on disk; a lone question's is not."""
        bert = self._model.load()
        if len(texts) < 2:
            return bert.embed(texts)
        path = user_folder("cache") / "vectors" / f"{_digest(bert.version)}.json"
        kept = _read_vectors(path)
        keys = [_digest(text) for text in texts]
        if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in kept}:
            kept.update(zip(missing, bert.embed(list(missing.values())), strict=True))
            newest = dict(list(kept.items())[-max(_KEPT_VECTORS, len(keys)) :])
            with suppress(OSError):  # without the cache it is only slower
                private_folder(path.parent)
                write_whole(path, json.dumps(newest))
        return [kept[key] for key in keys]


class Reranker:
    def __init__(self, settings: Settings) -> None:
        self._model = _LazyModel(settings.neural.reranker_model, "neural.reranker_model", settings.working_dir)

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the question, as a logit: above 0 is likely."""
        if not texts:
            return []
        bert = self._model.load()
        if not bert.can_score:
            raise self._model.error(ErrorKind.MISCONFIGURED, "is not a cross-encoder")
        return bert.score([(question, text) for text in texts])


class RecordedScorer:
    """The reranker as a run uses it. Even the lack of the extra is recorded, so that a run replays anywhere."""

    def __init__(self, reranker: Callable[[], Reranker], recorder: Recorder) -> None:
        self._reranker, self._recorder = reranker, recorder
        self._has_failed = False

    def __call__(self, query: str, texts: Sequence[str]) -> list[float]:
        if self._has_failed or any(language_of(text) != "en" for text in [query, *texts[:1]]):  # it knows no other
            return []
        given = {"query": query, "texts": texts}
        logits = self._recorder.step("observation", "rerank", given, list[float], lambda: self._scores(query, texts))
        self._has_failed = not logits
        return logits

    def _scores(self, query: str, texts: Sequence[str]) -> list[float]:
        try:
            return [round(logit, 2) for logit in self._reranker().scores(query, texts)] if installed() else []
        except OdsError as error:
            self._recorder.warn(f"Passages were ranked without the reranker. {error.message}")
            return []


class _LazyModel:
    def __init__(self, name: str, setting: str, working_dir: Path) -> None:
        self._name = name
        self._setting = setting
        self._working_dir = working_dir
        self._lock = threading.Lock()
        self._bert: Bert | None = None

    def load(self) -> "Bert":
        if not installed():
            raise OdsError(ErrorKind.MISCONFIGURED, "Install the neural extra: pip install '.[neural]'")
        from ods_agent.clients.bert import Bert

        with self._lock:
            if self._bert is None:
                files = [self._file(name) for name in _FILES]
                try:
                    self._bert = Bert(*files)
                except Exception as error:  # the native readers raise plain Exception
                    problem = f"could not be read ({shorten(str(error), 160)})"
                    raise self.error(ErrorKind.MISCONFIGURED, problem) from error
            return self._bert

    def error(self, kind: ErrorKind, problem: str, step: str = "Set") -> OdsError:
        return OdsError(
            kind,
            f"The model {self._name} {problem}. {step} {self._setting} to a BERT model's name on Hugging Face, "
            f"or to the path of a folder that holds its {', '.join(_FILES)}.",
        )

    def _file(self, name: str) -> Path:
        # "owner/model" is never looked for in the current folder, which may be a stranger's.
        if self._name.startswith((".", "~")) or Path(self._name).is_absolute():
            return self._working_dir / Path(self._name).expanduser() / name
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
        from huggingface_hub.utils.tqdm import disable_progress_bars

        try:
            if isinstance(cached := try_to_load_from_cache(self._name, name), str):
                return Path(cached)
            logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
            get_hf_file_metadata(hf_hub_url(self._name, name), timeout=10)  # offline, a download retries for long
            with disable_progress_bars():
                return Path(hf_hub_download(self._name, name))
        except Exception as error:  # the hub's errors share no base with those of its HTTP library
            problem = f"could not be downloaded ({type(error).__name__})"
            raise self.error(ErrorKind.UNREACHABLE, problem, "Check the connection, or set") from error


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def _read_vectors(path: Path) -> dict[str, list[float]]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
