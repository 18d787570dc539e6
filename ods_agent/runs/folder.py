"""One run's folder: the code that writes its files, and reads them back."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, TypeVar

from filelock import BaseFileLock, FileLock, Timeout

from ods_agent.core.base import Record
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Result
from ods_agent.core.report import Report
from ods_agent.core.safe_files import append, make_private, private_file, write_json, write_whole
from ods_agent.core.text import command_line
from ods_agent.runs import upgrade
from ods_agent.runs.schema import FORMAT_VERSION, RunInfo, Step

R = TypeVar("R", bound=Record)


class FolderError(BaseException):
    """The run cannot be written down. Like Ctrl-C, this passes every handler that would degrade and go on."""


class RunFolder:
    def __init__(self, path: Path, *, by_path: bool = False) -> None:
        """One that was found `by_path` may not be found by its id."""
        self.path = path
        self.id = path.name
        self.resume_command = command_line(["ods", "runs", "resume", str(path) if by_path else self.id])

    @classmethod
    def create(cls, runs_dir: Path) -> Self:
        try:
            runs_dir.mkdir(parents=True, exist_ok=True)
            upgrade.close_to_others(runs_dir.absolute())
            while True:
                now = datetime.now(UTC)
                # The last part is the fraction of the second, so that ids sort in the order of starting.
                path = runs_dir / f"{now:%Y%m%d-%H%M%S}-{now.microsecond * 0x10000 // 1_000_000:04x}"
                with suppress(FileExistsError):
                    path.mkdir(mode=0o700)
                    return cls(path)
        except OSError as error:
            message = f"Cannot keep runs in {runs_dir}: {error.strerror}. Set ODS_RUNS_DIR to a writable folder."
            raise OdsError(ErrorKind.MISCONFIGURED, message) from None

    def prepare(self) -> None:
        """For a run to start or go on in it."""
        with self._writing():
            make_private(self.path)
            for name in ("steps", "pages"):
                (self.path / name).mkdir(mode=0o700, exist_ok=True)
            private_file(self.path / "events.jsonl")

    def save_info(self, info: RunInfo) -> None:
        with self._writing():
            write_json(self.path / "run.json", info.model_dump(mode="json"))

    def save_step(self, step: Step) -> None:
        name = "".join(char if char.isascii() and char.isalnum() else "_" for char in step.name[:64])
        with self._writing():
            stored = self._put_pages_aside(step.model_dump(mode="json"))
            write_json(self.path / "steps" / f"{step.number:03}-{name}.json", stored)

    def add_event(self, event: dict[str, Any]) -> None:
        with self._writing():
            append(self.path / "events.jsonl", json.dumps(event, ensure_ascii=False) + "\n")

    def save_report(self, result: Result, report: Report) -> None:
        with self._writing():
            write_whole(self.path / "report.md", result.report)
            write_json(self.path / "outline.json", report.model_dump(mode="json"))
            write_json(self.path / "report.json", result.model_dump(mode="json"))

    def info(self) -> RunInfo:
        try:
            stored = json.loads((self.path / "run.json").read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise OdsError(ErrorKind.UNREADABLE, f"Run {self.id} was made by a newer ods. Upgrade to open it.")
            return RunInfo.model_validate(upgrade.upgraded_info(stored))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            raise OdsError(ErrorKind.UNREADABLE, f"{self.path / 'run.json'} is missing or damaged.") from None

    def finished_info(self) -> RunInfo:
        if not (info := self.info()).finished:
            raise OdsError(ErrorKind.INVALID_INPUT, f"Run {self.id} did not finish. First: {self.resume_command}")
        return info

    def result(self) -> Result:
        return self._report_file("report.json", Result).model_copy(update={"run_dir": str(self.path)})

    def outline(self) -> Report:
        report = self._report_file("outline.json", Report)
        with suppress(OdsError):  # a report is readable without its run.json
            upgrade.date_report(report, self.info)
        return report

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Only one may write a run at a time. The lock dies with its process."""
        try:
            held = self._lock().acquire(timeout=0.2)
        except Timeout:
            message = f"Cannot take up run {self.id}: another process is running it. Wait for that one to end."
            raise OdsError(ErrorKind.UNAVAILABLE, message) from None
        except OSError as error:
            message = f"Cannot take up run {self.id}: {error.strerror}. Check its folder."
            raise OdsError(ErrorKind.UNAVAILABLE, message) from None
        with held:
            yield

    def is_running(self) -> bool:
        """False for a run whose process was killed, though its run.json still says "running"."""
        try:
            if (self.path / ".lock").exists():
                with self._lock().acquire(timeout=0.02):  # another process may be asking the same
                    return False
        except OSError as error:
            return isinstance(error, Timeout)
        return False

    def remove(self) -> None:
        if self.is_running():
            raise OdsError(ErrorKind.UNAVAILABLE, f"Run {self.id} is running, so it stays.")
        try:
            shutil.rmtree(self.path)  # this removes a link inside the folder, never what the link leads to
        except OSError as error:
            message = f"Could not remove {self.path}: {error.strerror or error}. Check its permissions."
            raise OdsError(ErrorKind.UNAVAILABLE, message) from None

    def tidy(self) -> None:
        """Clear away what a kill or a full disk left half written."""
        with suppress(OSError):
            for draft in self.path.rglob(".*.tmp"):
                draft.unlink()
            whole = {f"{step.number:03}" for step in self.steps()}
            for path in self.path.glob("steps/[0-9]*.json"):
                if path.name.partition("-")[0] not in whole:
                    path.unlink()
            with (self.path / "events.jsonl").open("rb+") as events:
                events.truncate(events.read().rfind(b"\n") + 1)

    def steps(self) -> list[Step]:
        """In the order of starting. A step whose file is damaged counts as not done."""
        steps = []
        for path in (self.path / "steps").glob("[0-9]*.json"):
            with suppress(OSError, ValueError):
                steps.append(Step.model_validate(json.loads(path.read_bytes(), object_hook=self._take_page_back)))
        steps.sort(key=lambda step: step.number)
        upgrade.upgrade_steps(steps)
        return steps

    def _lock(self) -> BaseFileLock:
        return FileLock(self.path / ".lock", mode=0o600, poll_interval=0.005, preserve_lock_file=True)

    def _report_file(self, name: str, kind: type[R]) -> R:
        try:
            return kind.model_validate_json((self.path / name).read_bytes())
        except FileNotFoundError:
            raise OdsError(ErrorKind.NOT_FOUND, f"Run {self.id} has no report. Try: {self.resume_command}") from None
        except (OSError, ValueError):
            raise OdsError(ErrorKind.UNREADABLE, f"{self.path / name} is damaged. See report.md beside it.") from None

    def _put_pages_aside(self, value: Any) -> Any:
        """A page's full text goes to pages/, where a person can read it, and the step points to it."""
        if isinstance(value, list):
            return [self._put_pages_aside(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "url" in value and isinstance(text := value.get("text"), str) and text:
            name = f"pages/{_digest(text)}.md"
            write_whole(self.path / name, text)
            return value | {"text": {"$page": name}}
        return {key: self._put_pages_aside(item) for key, item in value.items()}

    def _take_page_back(self, value: dict[str, Any]) -> Any:
        if list(value) != ["$page"]:
            return value
        path = self.path / "pages" / Path(str(value["$page"])).name
        text = path.read_bytes().decode()
        if _digest(text) != path.stem:
            raise ValueError(f"{path} was changed")
        return text

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise FolderError(f"Cannot write to {self.path}: {error.strerror}. Free some space there.") from error


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
