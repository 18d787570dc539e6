"""Every test gets its own folders, settings and web, and may reach nothing but loopback."""

import gc
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig

import forked
import pytest
from pages import PAGES
from servers import Model, Web

from ods_agent.sources.formats.plugins import plugins

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
_IN_MEMORY = "/dev/shm"
_APIS = ("arxiv", "openalex", "europepmc", "stackexchange")
_trespasses = []


def _allow_only_loopback(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    if host and not _LOOPBACK.fullmatch(os.fsdecode(host)):
        _trespasses.append(host)  # the product may swallow the error, so the test fails at its end too
        raise OSError(f"Tests may reach only loopback, not {host}")


sys.addaudithook(_allow_only_loopback)
gc.set_threshold(50_000, 20, 20)  # as the command does


def pytest_configure():
    """Runs sync many small files, which is a third of a test's time on a disk."""
    if os.access(_IN_MEMORY, os.W_OK) and shutil.disk_usage(_IN_MEMORY).free > 2e9:
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", _IN_MEMORY)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "postgres"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_xdist_auto_num_workers():
    return min(os.cpu_count() + 1, 8)  # more than the cores, since many tests wait


@pytest.fixture(autouse=True)
def isolation(tmp_path, monkeypatch, web):
    for name in list(os.environ):
        # With no bytecode, each command that a test starts would compile the package again.
        if re.match(r"ODS_|OPENAI_|OPENALEX_|.*_PROXY$|FORCE_COLOR$|TTY_|PYTHONDONTWRITEBYTECODE$", name.upper()):
            monkeypatch.delenv(name)
    settings = {
        "ODS_HOME": tmp_path / "home",
        "ODS_RUNS_DIR": tmp_path / "runs",
        "ODS_SEARCH__PROVIDERS": "searxng",
        "ODS_SEARCH__SEARXNG_URL": web.url,
        "ODS_SEARCH__WIKIPEDIA_URL": web.url + "/{language}",
        **{f"ODS_SEARCH__{name.upper()}_URL": f"{web.url}/{name}" for name in _APIS},
        "ODS_FETCH__ALLOW_NETWORKS": "127.0.0.0/8",
        "DDGS_PROXY": web.url,  # ddgs connects from native code, which the audit hook cannot see
        "NO_PROXY": "127.0.0.1,localhost",  # or the system's own proxy settings would apply
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    yield
    reached, _trespasses[:] = list(_trespasses), []
    assert not reached, f"The test tried to reach {reached}"


@pytest.fixture
def web():
    """The web that searches go to, holding `pages.PAGES`."""
    with Web() as server:
        for path, page in PAGES.items():
            server.page(path, *page)
        yield server


@pytest.fixture
def model(isolation, monkeypatch):
    """A scripted model. Asking for it is what configures one."""
    with Model() as server:
        monkeypatch.setenv("ODS_MODEL__NAME", "scripted")
        monkeypatch.setenv("ODS_MODEL__BASE_URL", server.base_url)
        yield server


@pytest.fixture
def dead_url():
    """An address that refuses connections: its port is ours, and nothing listens there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a package of one module, for this process and for those that it starts."""
    site, modules = tmp_path / "site", []

    def install(module, source, group, *entry_points):
        info = site / f"{module}-1.dist-info"
        info.mkdir(parents=True, exist_ok=True)
        (info / "METADATA").write_text(f"Name: {module}\nVersion: 1\n")
        (info / "entry_points.txt").write_text("\n".join([f"[{group}]", *entry_points]))
        (site / f"{module}.py").write_text(source)
        monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
        monkeypatch.syspath_prepend(site)
        modules.append(module)
        plugins.cache_clear()

    yield install
    plugins.cache_clear()
    for module in modules:
        sys.modules.pop(module, None)


class Finished(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)


class Command:
    """The installed `ods`, in a subprocess with the test's environment."""

    def __init__(self):
        self.started = []

    def __call__(self, *arguments, status=0, timeout=60):
        """Run it to its end. It must exit with `status` and show no traceback."""
        if not forked.AVAILABLE:
            return self.finish(self.start(*arguments), status=status, timeout=timeout)
        return _as_expected(Finished(arguments, *forked.run(list(map(str, arguments)), timeout)), status)

    def start(self, *arguments):
        """In a new interpreter, for a test of signals or of how the process ends."""
        command = [shutil.which("ods", path=sysconfig.get_path("scripts")) or "ods", *map(str, arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.started.append(subprocess.Popen(command, encoding="utf-8", **pipes))
        return self.started[-1]

    def finish(self, process, status=0, timeout=60):
        stdout, stderr = process.communicate(timeout=timeout)
        return _as_expected(Finished(process.args, process.returncode, stdout, stderr), status)


def _as_expected(done, status):
    assert done.returncode == status, f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.fixture
def ods():
    command = Command()
    yield command
    for process in command.started:
        with process:
            process.kill()
