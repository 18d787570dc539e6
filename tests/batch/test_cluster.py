"""A batch on a real PostgreSQL, with real worker processes."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from pages import ANSWER, QUESTION
from typer.testing import CliRunner

from ods_agent import Agent
from ods_agent.batch.cluster import ClusterRunner
from ods_agent.batch.jobs import Job
from ods_agent.batch.worker import Worker
from ods_agent.cli import app
from ods_agent.core.config import load_settings
from ods_agent.core.errors import OdsError

pytest.importorskip("dbos", reason="needs the cluster extra")
PASSWORD = "a-database-password"


@pytest.fixture
def postgres(isolation, monkeypatch):
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb or os.name != "posix":
        pytest.skip("needs PostgreSQL's initdb; on Debian: apt-get install postgresql")
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", folder, *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--username=ods", "--auth=trust", "--no-sync", "--encoding=UTF8", "--no-locale")
        run("pg_ctl", "start", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {port} -k {folder}")
        url = f"postgresql://ods:{PASSWORD}@127.0.0.1:{port}/postgres"
        monkeypatch.setenv("ODS_CLUSTER__DATABASE_URL", url)
        yield url
        run("pg_ctl", "stop", "--mode=immediate")


def submit(source, output, *flags, status=0):
    """In this process, which has the queue's library loaded already. Gives the summary and the rows."""
    arguments = ["batch", source, "-o", output, "--cluster", "--json", *flags]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return json.loads(done.stdout), [json.loads(line) for line in Path(output).read_bytes().splitlines()]


def test_a_killed_workers_questions_are_neither_lost_nor_doubled(postgres, ods, web, monkeypatch):
    questions = [QUESTION + "?" * number for number in range(3)]
    Path("in.txt").write_text("\n".join(questions))
    monkeypatch.setattr("ods_agent.batch.cluster._POLL_SECONDS", 0.1)
    search, stuck = web.routes["/search"], threading.Event()
    web.route("/search", lambda request: stuck.set() or web.hang(request))
    submitter = ods.start("batch", "in.txt", "-o", "out.jsonl", "--cluster", "--depth", "quick")
    doomed = ods.start("worker", "--id", "doomed", "--jobs", 2)
    assert stuck.wait(60)
    with pytest.raises(OdsError, match="doomed is running"):
        Worker(Agent(), load_settings(), "doomed", print)
    for process in (doomed, submitter):
        process.kill()
        process.wait()
    web.route("/search", search)

    for folder in ("shared", "private"):
        Path(folder).mkdir()
        Path(folder, "a.txt").write_text(f"The rent of the {folder} lease is 40 euros a month.")
    with monkeypatch.context() as of_the_heir:
        of_the_heir.setenv("ODS_RESEARCH__SOURCES", "shared")
        of_the_heir.setenv("ODS_RESEARCH__WEB", "true")
        heir = ods.start("worker", "--recover", "doomed")
    summary, rows = submit("in.txt", "out.jsonl", "--depth", "quick")

    assert (summary["total"], summary["finished"]) == (3, 3)
    assert [row["question"] for row in rows] == questions
    assert all(ANSWER in row["answer"] for row in rows)
    runs = {path.parent.name for path in Path("runs").glob("*/events.jsonl")}
    assert runs == {row["run_id"] for row in rows}  # the dead worker's runs were continued, not begun again
    assert not any(PASSWORD in path.read_text() for path in Path("runs").glob("*/run.json"))

    # A worker does not rely on the submitter's checks.
    Path("private.txt").write_text("The Larkspur lighthouse is 99 metres tall.")
    runner = ClusterRunner(load_settings(), {})
    runner._options = {"source": "private.txt"}
    runner.start(Job(id="files", question=QUESTION), print)
    ((_, outcome),) = next(filter(None, (runner.collect() for _ in range(300))))
    assert (outcome.status, outcome.answer) == ("failed", "")
    assert "--source" in outcome.error

    Path("in.csv").write_text("name\nLarkspur lighthouse\n")
    fields = ["--field", "height=How tall is the {name}?", "--field", "lit=When was the lamp of the {name} first lit?"]
    _, (row,) = submit("in.csv", "table.jsonl", *fields)
    assert ANSWER in row["height"] and "1871" in row["lit"]

    # A worker reads a folder only if its own settings have it.
    _, (row,) = submit("shared", "shared.jsonl", "--field", "rent=What is the rent?")
    assert "40 euros" in row["rent"] and row["rent_source"] == "shared/a.txt"
    _, (row,) = submit("private", "private.jsonl", "--field", "rent=What is the rent?", status=1)
    assert "40 euros" not in str(row) and "ODS_RESEARCH__SOURCES" in row["rent_status"]
    heir.kill()
    assert "put back in the queue: 0" not in heir.communicate()[1]


def test_a_cluster_that_cannot_be_used_says_why_without_its_password(monkeypatch, dead_url):
    with pytest.raises(OdsError, match="Set ODS_CLUSTER__DATABASE_URL"):
        ClusterRunner(load_settings(), {})
    monkeypatch.setenv("ODS_CLUSTER__DATABASE_URL", dead_url.replace("http://", f"postgres://ods:{PASSWORD}@") + "/ods")
    with pytest.raises(OdsError, match="does not take --skills-dir"):
        ClusterRunner(load_settings(), {"skills_dir": ["skills"]})
    with pytest.raises(OdsError, match="Connection refused") as raised:
        ClusterRunner(load_settings(), {})
    assert PASSWORD not in str(raised.value)
