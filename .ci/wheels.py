"""Check that the core installs with no compiler on every supported system. Run it where the dev extra is installed.

pip takes the newest release of a package even if it has to build it, so an older wheel does not count. The dependencies
are resolved once, and pip is then asked for those very versions of the compiled ones, as wheels for each system.
Run it with the newest Python, which sees the newest releases.
"""

import json
import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
GLIBC = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(5, 29))]  # up to RHEL 8's
SYSTEMS = {  # by sys.platform and machine, the tags of the wheels that fit
    ("linux", "x86_64"): [f"{glibc}_x86_64" for glibc in GLIBC],
    ("linux", "aarch64"): [f"{glibc}_aarch64" for glibc in GLIBC],
    ("darwin", "arm64"): ["macosx_13_0_arm64"],
    ("darwin", "x86_64"): ["macosx_13_0_x86_64"],
    ("win32", "AMD64"): ["win_amd64"],
}
TARGETS = list(product(SYSTEMS, PYTHONS))


def pip(*arguments: str) -> subprocess.CompletedProcess[str]:
    options = ["--dry-run", "--ignore-installed", "--quiet", "--disable-pip-version-check", "--report=-"]
    command = [sys.executable, "-m", "pip", "install", *options, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def needed_somewhere(requirement: Requirement) -> bool:
    names = {"linux": "Linux", "darwin": "Darwin", "win32": "Windows"}
    return any(
        requirement.marker.evaluate(
            {
                "sys_platform": system,
                "platform_system": names[system],
                "os_name": "nt" if system == "win32" else "posix",
            }
            | {"platform_machine": machine, "python_version": python, "python_full_version": f"{python}.0"}
        )
        for (system, machine), python in TARGETS
    )


def compiled(requirements: set[str]) -> list[dict[str, str]]:
    """The metadata of what the requirements bring in that is not pure Python."""
    done = pip(*requirements)
    if done.returncode:
        sys.exit(done.stderr)
    packages = json.loads(done.stdout)["install"]
    # pip reads markers for this machine alone, and would miss what only Windows needs.
    asked = [Requirement(line) for package in packages for line in package["metadata"].get("requires_dist", [])]
    elsewhere = {
        f"{r.name}{r.specifier}" for r in asked if r.marker and not r.marker.evaluate() and needed_somewhere(r)
    }
    if elsewhere - requirements:
        return compiled(requirements | elsewhere)
    return [p["metadata"] for p in packages if not p["download_info"]["url"].endswith("-none-any.whl")]


def pin(package: dict[str, str], python: str) -> str:
    """Where a release has dropped that Python, pip takes an earlier one."""
    supported = f"{python}.99" in SpecifierSet(package.get("requires_python", ""))
    return f"{package['name']}{'==' if supported else '<'}{package['version']}"


def without_wheels(pins: list[str], system: tuple[str, str], python: str) -> list[str]:
    target = ["--target=unused", f"--python-version={python}", *(f"--platform={tag}" for tag in SYSTEMS[system])]
    done = pip("--only-binary=:all:", "--no-deps", *target, *pins)
    if not done.returncode:
        return []
    missing = done.stderr.partition("No matching distribution found for ")[2].strip()
    if missing not in pins:
        sys.exit(done.stderr)
    rest = pins[pins.index(missing) + 1 :]  # pip stops at the first
    return [missing, *(without_wheels(rest, system, python) if rest else [])]


def main() -> int:
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    packages = compiled({*project["dependencies"], *sys.argv[1:]})
    pins = {python: [pin(package, python) for package in packages] for python in PYTHONS}
    print("Compiled:", *pins[PYTHONS[-1]])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = list(pool.map(lambda target: without_wheels(pins[target[1]], *target), TARGETS))
    for (system, python), missing in zip(TARGETS, found, strict=True):
        print(*system, python, f"has no wheel of {', '.join(missing)}" if missing else "ok")
    return any(found)


if __name__ == "__main__":
    sys.exit(main())
