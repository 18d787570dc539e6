"""The Python interface. Each command is a thin layer over a method here."""

import threading
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, Self

from ods_agent.clients.price_list import window_of
from ods_agent.core.code_version import code_version
from ods_agent.core.config import Settings, load_settings, with_options
from ods_agent.core.config.stored import KEPT_OPTIONS, for_continuing, for_follow_up, for_replay
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Envelope, Result, Route, Usage
from ods_agent.core.steps import Recorder
from ods_agent.core.text import is_web_address, printable
from ods_agent.core.threads import time_limit
from ods_agent.decision.decider import Request
from ods_agent.evidence.secrets import without_private_parts
from ods_agent.language import say
from ods_agent.language.detection import language_of
from ods_agent.orchestrator.machine import drive
from ods_agent.orchestrator.save_result import Interrupted
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.history import find_run
from ods_agent.runs.journal import Journal, Listener
from ods_agent.runs.replay import Divergence, Replay
from ods_agent.runs.schema import RunInfo, Task
from ods_agent.runs.upgrade import keep_its_rules
from ods_agent.skills.context import AskUser, Caller, Context
from ods_agent.skills.contract import Skill
from ods_agent.skills.discovery import built_in, discover
from ods_agent.skills.hooks import AuditTrail, Hook, Metrics, Permissions
from ods_agent.skills.registry import Registry
from ods_agent.sources.local.files import GivenFiles
from ods_agent.wiring import Parts

if TYPE_CHECKING:
    from ods_agent.citations.check_report import Audit

LONGEST_QUESTION = 10_000


class Agent:
    """Keeps its clients and skills for many questions, and may be shared between threads.

    Options are named after the flags of `ods ask`. Bad input raises `OdsError` before anything is spent; once a run
    has started, it always gives a result.
    """

    def __init__(
        self,
        config: str | Path | None = None,
        *,
        hooks: Sequence[Hook] = (),
        ask_user: AskUser | None = None,
        **options: Any,
    ) -> None:
        """`ask_user` puts a question to the user and returns the reply. Without it, nothing prompts."""
        self._settings, self._options = load_settings(config, **options), options
        skills, problems = discover(self._settings)
        registry = Registry(skills, [Permissions(), *hooks, AuditTrail(), Metrics()], problems)
        self._parts, self._ask_user = Parts(registry, ask_user), ask_user

    def ask(
        self,
        question: str,
        *,
        after: str | None = None,
        shares: str | None = None,
        plan: bool = False,
        on_event: Listener | None = None,
        cancel: threading.Event | None = None,
        **options: Any,
    ) -> Result:
        """Research a question.

        `after` names the run that it follows up. `shares` names a run on another question about the same subject,
        whose pages are weighed first and not read again. `plan` lets the user edit the queries. Setting `cancel`
        stops the run at its next step, and it can then be resumed.
        """
        settings = with_options(self._settings, options)
        if after and shares:
            raise OdsError(ErrorKind.INVALID_INPUT, "A question builds on one earlier run. Give `after` or `shares`.")
        task = Task(edit_plan=plan, flags=self._flags(options))
        if after:
            before = self.find(after)
            settings, task.after = for_follow_up(settings, before.finished_info().settings), self._name_of(before)
        if shares:
            before = self.find(shares)
            before.finished_info()  # or it says how to finish it
            task.shares = self._name_of(before)
        return self._start(_checked(question, settings), task, settings, on_event, cancel)

    def compare(
        self,
        old: str | Path,
        new: str | Path,
        *,
        on_event: Listener | None = None,
        cancel: threading.Event | None = None,
        **options: Any,
    ) -> Result:
        """List every difference between two versions of a document. A model, if there is one, sums them up first."""
        versions = str(old), str(new)
        for version in versions:
            if not (is_web_address(version) or Path(version).expanduser().is_file()):
                raise OdsError(ErrorKind.INVALID_INPUT, f"{version} is not a file. Give two files or addresses.")
        settings = with_options(self._settings, {**options, "source": list(versions)})
        question = say(
            settings.research.lang or language_of(" ".join(versions)), "what_changed", *map(printable, versions)
        )
        task = Task(compares=versions, flags=self._flags(options))
        return self._start(_checked(question, settings), task, settings, on_event, cancel)

    def resume(
        self,
        run: str | Path = "last",
        *,
        max_cost: float | None = None,
        on_event: Listener | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        """Finish a run that stopped, repeating nothing that it had done. A finished one just gives its result.

        `max_cost` replaces the limit that the run began with.
        """
        folder = self.find(run)
        with folder.locked():
            info = folder.info()
            if info.finished:
                return folder.result()
            keep_its_rules(info)
            settings = with_options(self._settings_of(info), {"max_cost": max_cost})
            info.settings["research"]["max_cost"] = settings.research.max_cost
            self._parts.check(settings)
            folder.tidy()
            info = info.model_copy(update={"status": "running", "stop_reason": None, "error": None})
            if info.logic_version != code_version():
                info.logic_version = "mixed"  # no one version would take every step of it alike
            return self._drive(Journal(folder, info, settings.redactor, on_event, folder.steps(), cancel), settings)

    def replay(self, run: str | Path = "last", *, on_event: Listener | None = None) -> Result:
        """Work a run's report out again from its record alone. A run of another version gives its recorded one."""
        return replay(self.find(run), on_event)

    def refresh(
        self, run: str | Path = "last", *, on_event: Listener | None = None, cancel: threading.Event | None = None
    ) -> Result:
        """Ask a run's question again, past the cache, and lead with what differs."""
        folder = self.find(run)
        info = folder.finished_info()
        task = Task(refreshes=self._name_of(folder), compares=info.task.compares, flags=info.task.flags)
        return self._start(folder.outline().question or info.question, task, self._settings_of(info), on_event, cancel)

    def route(self, question: str, **options: Any) -> Route:
        """What Decision makes of a question. Nothing is searched, and no run is kept."""
        settings = with_options(self._settings, options)
        context = self._parts.context(settings, Recorder())
        plan = self._parts.decider(context).plan(Request(_checked(question, settings), date.today(), settings.research))
        return Route(**dict(plan), skill=plan.skill, warnings=self._parts.registry.problems + context.recorder.warnings)

    def run_skill(self, name: str, arguments: Mapping[str, Any] | None = None) -> Envelope:
        return self.context().run_skill(name, arguments or {})

    def check(
        self, markdown: str, folder: str | PurePath = ".", *, fix: bool = False, caller: Caller = "user"
    ) -> "Audit":
        """Check any report's sentences against the sources that they cite. Its relative links start from `folder`.

        With `fix`, a model revises what fails, and the result describes the copy in its `mended`.
        """
        from ods_agent.citations.check_report import audit
        from ods_agent.citations.source_list import with_whole_paths

        settings, recorder = self._settings, Recorder()
        context = self.context(recorder, caller=caller)
        if fix and not context.has_model:
            message = "--fix needs a model. Name one with --model (ods doctor tests it), or leave out --fix and -o."
            raise OdsError(ErrorKind.INVALID_INPUT, message)
        judges = context.has_model and (settings.research.review or fix)
        if judges:
            self._parts.check_model(settings)

        def prepared(text: str) -> str:
            return without_private_parts(with_whole_paths(text, settings.research.sources), settings.research.redact)

        with time_limit(settings.research.max_seconds):
            judge, writer = context.model.for_job("review") if judges else None, context.model if fix else None
            found = audit(markdown, context.run_skill, PurePath(folder), judge, writer, prepared)
        found.usage, found.warnings = recorder.usage(), recorder.warnings + found.warnings
        return found

    def find(self, run: str | Path = "last") -> RunFolder:
        """A run's folder, by `last`, its id, the start of its id, or its path."""
        return find_run(self._settings.runs_dir, str(run))

    def with_skills(self, keep: Callable[[Skill], bool]) -> Self:
        """A copy that has only the skills which `keep` accepts. That goes for the built-in ones too."""
        limited = copy(self)
        limited._parts = Parts(self._parts.registry.only(keep), self._ask_user)
        return limited

    def context(self, recorder: Recorder | None = None, *, caller: Caller = "user") -> Context:
        """For calling skills outside a run. The permissions trust a `caller` that is a model less than the user."""
        context = self._parts.context(self._settings, recorder or Recorder())
        return replace(context, wiring=replace(context.wiring, caller=caller))

    def context_for_work(self, recorder: Recorder, **options: Any) -> Context:
        """For what stands in for a run, such as a row of a batch: with its options, and refusing what a run would."""
        settings = with_options(self._settings, options)
        self._parts.check(settings)
        context = self._parts.context(settings, recorder)
        return replace(context, wiring=replace(context.wiring, caller="code"))

    def _flags(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in {**self._options, **options}.items() if name in KEPT_OPTIONS and value}

    def _name_of(self, folder: RunFolder) -> str:
        """Unlike `last`, this will name the same run later."""
        return folder.id if folder.path.parent == self._settings.runs_dir else str(folder.path.absolute())

    def _settings_of(self, info: RunInfo) -> Settings:
        given = {name: value for name, value in self._options.items() if value}
        return for_continuing(self._settings, info.settings, info.task.flags | given)

    def _start(
        self, question: str, task: Task, settings: Settings, on_event: Listener | None, cancel: threading.Event | None
    ) -> Result:
        GivenFiles(settings).check(may_be_gone=bool(task.after or task.refreshes))
        if isinstance(since := settings.research.since, date) and since > date.today():
            raise OdsError(ErrorKind.INVALID_INPUT, f"--since {since} is in the future. Give an earlier date.")
        self._parts.check(settings)
        folder = RunFolder.create(settings.runs_dir)
        shown = settings.redactor.data(settings.model_dump(mode="json"))
        shown["model"]["context_tokens"] = window_of(settings.model)  # a replay must not look it up again
        info = RunInfo(
            logic_version=code_version(),
            run_id=folder.id,
            question=question,
            task=task,
            started=datetime.now(UTC),
            usage=Usage(),
            settings=shown,
        )
        with folder.locked():
            return self._drive(Journal(folder, info, settings.redactor, on_event, cancel=cancel), settings)

    def _drive(self, journal: Journal, settings: Settings) -> Result:
        self._parts.preload(settings)
        try:
            return drive(self._parts.run(journal, settings))
        except Interrupted as interruption:
            if journal.cancel.is_set():
                return interruption.result
            raise  # Ctrl-C is meant for the whole program


def ask(question: str, **options: Any) -> Result:
    """Research one question, as `ods ask` does. It takes the arguments of `Agent` and of `Agent.ask`."""
    names = ("after", "shares", "plan", "on_event", "cancel")
    per_question = {name: options.pop(name) for name in names if name in options}
    return Agent(**options).ask(question, **per_question)


def replay(folder: RunFolder, on_event: Listener | None = None) -> Result:
    """The run's result, worked out again with no network, no model and nobody's skills. The folder is not changed."""
    info = folder.info()
    if info.status in ("running", "interrupted") or info.stop_reason == "cannot_write":
        raise OdsError(ErrorKind.INVALID_INPUT, f"Run {folder.id} did not finish. First: {folder.resume_command}")
    saved = folder.result()
    if info.logic_version != code_version():
        notice = "Another version of ods made this run, so this is its recorded report. Nothing was worked out again."
        if on_event:
            on_event({"event": "warning", "message": notice})
        return saved.model_copy(update={"warnings": [*saved.warnings, notice]})
    settings = for_replay(info.settings)
    try:
        result = drive(Parts(Registry(built_in())).run(Replay(folder, on_event), settings))
        if result.report != saved.report:
            raise Divergence("every step is the same, but the report is now written otherwise")
    except Divergence as difference:
        message = (
            f"The replay differs from the run: {difference}. The report as it was saved is {folder.path / 'report.md'}"
        )
        raise OdsError(ErrorKind.UNREADABLE, message) from None
    return result.model_copy(update={"usage": saved.usage, "warnings": saved.warnings})


def as_asked(question: str, settings: Settings) -> str:
    """As a run keeps it, and as a model or a search engine sees it."""
    return without_private_parts(settings.redactor.text(printable(question)), settings.research.redact).strip()


def _checked(question: str, settings: Settings) -> str:
    if len(question) > LONGEST_QUESTION:
        message = f"The question is over {LONGEST_QUESTION:,} characters. Put long text in a file and use --source."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    question = as_asked(question, settings)
    if not any(char.isalnum() for char in question):
        raise OdsError(ErrorKind.INVALID_INPUT, 'The question is empty. Try: ods ask "What is a write-ahead log?"')
    return question
