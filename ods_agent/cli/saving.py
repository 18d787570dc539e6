"""Writing a report to the file that the user named."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ods_agent.cli.output import print_text, warn
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import command_line

if TYPE_CHECKING:
    from ods_agent.core.records import Result
    from ods_agent.runs.folder import RunFolder

ENDINGS = ".md, .html, .docx, .pdf, .json, .xlsx, .csv, .bib or .ris"
_TABLES, _REFERENCES = ("xlsx", "csv"), ("bib", "ris")
_FORMATS = {f".{form}": form for form in ("md", "html", "docx", "pdf", "json", *_TABLES, *_REFERENCES)}
_FORMATS |= {".htm": "html", ".markdown": "md"}
# A program that opens such a file would find Markdown in it, and call it damaged.
_NOT_WRITTEN = (
    "tsv xls xlsm xlsb ods numbers parquet enw nbib ppt pptx odp key doc docm dot dotx odt rtf pages "
    "wps epub mobi tex xml xhtml mht mhtml yaml yml toml jsonl ndjson ipynb eml msg mbox ics sqlite db "
    "png jpg jpeg gif svg tif tiff webp zip gz tar 7z"
).split()
_STANDARD_OUTPUT = ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")  # which `reserve_stdout` has led elsewhere


def format_of(path: Path) -> str | None:
    return _FORMATS.get(path.suffix.lower())


@dataclass(frozen=True)
class Target:
    """A file that a report may be written to. Only `checked` makes one."""

    path: Path
    form: str
    reads: dict[Path, str]
    runs_dir: Path
    flag: str

    @classmethod
    def checked(
        cls,
        path: Path,
        config: Path | None,
        *,
        sources: list[str] | None = None,
        runs: Iterable[str | None] = (),
        form: str | None = None,
        question: str = "",
        flag: str = "-o",
    ) -> "Target":
        """`runs` are those that the command goes back to. The format is by default the name's, or else Markdown."""
        from ods_agent.core.config import load_settings
        from ods_agent.runs.history import find_run
        from ods_agent.sources.local.overwriting import what_is_read

        settings = load_settings(config)
        earlier: list[dict[str, Any]] = []
        for run in filter(None, runs):
            with suppress(OdsError):  # the command says what is wrong with the run, or does without its settings
                earlier.append(find_run(settings.runs_dir, run).info().settings)
        reads = what_is_read(config, load_settings(config, source=sources) if sources else settings, earlier)
        target = cls(path, form or format_of(path) or "md", reads, settings.runs_dir, flag)
        target.check()
        if not form and path.suffix.lower().removeprefix(".") in _NOT_WRITTEN:
            message = f"ods writes no report as {path.suffix}. Give {flag} another path, ending in {ENDINGS}."
            raise OdsError(ErrorKind.INVALID_INPUT, message)
        if target.form == "pdf":  # it needs fonts for the question's script
            from ods_agent.report.documents.pdf import check_printing

            check_printing(question)
        return target

    @property
    def holds_only_a_part(self) -> bool:
        return self.form in _TABLES + _REFERENCES

    def check(self) -> None:
        from ods_agent.sources.local.overwriting import check_writable

        if str(self.path) not in _STANDARD_OUTPUT:
            check_writable(self.path, self.reads, self._objection, self.flag)

    def save(self, result: "Result") -> None:
        from ods_agent.runs.folder import RunFolder

        folder = RunFolder(Path(result.run_dir))
        self.write(result.report if self.form == "md" else rendered(folder, self.form), folder)

    def write(self, content: str | bytes, folder: "RunFolder") -> None:
        """A file that is there already survives a failure."""
        from ods_agent.core.safe_files import as_bytes

        path, body, kept = self.path, as_bytes(content), f"the report is in {folder.path / 'report.md'}"
        try:
            self.check()  # it may have been edited during the run
            if str(path) in _STANDARD_OUTPUT and isinstance(content, str):
                print_text(content, end="")
            elif path.exists() and not path.is_file():  # such as a named pipe
                path.write_bytes(body)
            else:
                self.replace_with(body)
        except OdsError as error:
            raise OdsError(ErrorKind.UNAVAILABLE, f"{error.message} It is unchanged, and {kept}") from None
        except OSError as error:
            message = f"Cannot write {path}: {error.strerror}. It is unchanged, and {kept}"
            raise OdsError(ErrorKind.UNAVAILABLE, message) from None

    def replace_with(self, body: bytes) -> None:
        from ods_agent.core.safe_files import write_whole
        from ods_agent.sources.local.own_reports import note_written

        note_written(body, self.form)
        write_whole(self.path.resolve(), body, private=False)

    def _objection(self, file: Path) -> str | None:
        from ods_agent.sources.local.own_reports import digest_of, written_as

        digest, size = digest_of(file), file.stat().st_size
        # A report that was redirected here has no note. But its run has the same.
        copies = (copy for copy in self.runs_dir.glob("*/report.md") if copy.stat().st_size == size)
        form = written_as(digest) or ("md" if digest in map(digest_of, copies) else None)
        if not form:
            return "was not written by ods, or was edited since, so it is never replaced"
        return None if form == self.form else f"holds a report as {form}, which would be replaced by {self.form}"


def rendered(folder: "RunFolder", form: str, cite: str | None = None) -> str | bytes:
    """`cite` is a style of references, in place of the run's own."""
    from ods_agent.report.exports import saved_json, saved_markdown
    from ods_agent.report.sharing import SharedRun

    if form == "md":
        return saved_markdown(folder, cite)
    if form == "json":
        return saved_json(folder, cite)
    run = SharedRun(folder, warn, cite)
    if form in _TABLES:
        from ods_agent.report.table_files import tables_file

        return tables_file(run, form)
    if form in _REFERENCES:
        from ods_agent.report.reference_files import references_file

        return references_file(run, form)
    if form == "html":
        from ods_agent.report.html.page import page_of

        return page_of(run)
    from ods_agent.report.documents.handout import handout_of

    handout = handout_of(run)
    if form == "docx":
        from ods_agent.report.documents.word import word_file

        return word_file(handout)
    from ods_agent.report.documents.pdf import pdf_file

    try:
        return pdf_file(handout)
    except OdsError as error:
        again = command_line(["ods", "runs", "export", str(folder.path), "-o", "report.pdf"])
        message = f"{error}\nThe report is kept in {folder.path / 'report.md'}. To try again: {again}"
        raise OdsError(error.kind, message) from None
