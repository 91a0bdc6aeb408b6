import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parent.parent
# Notes each call, and fails as pip does on a requirement that cannot be met.
PIP = """
import sys
from pathlib import Path
if "install" in sys.argv:
    wanted = Path(sys.argv[-1]).read_text()
    print("pip installs", wanted)
    sys.exit(wanted == "missing")
"""


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "my checkout"
    venv.create(folder / ".venv", symlinks=True)
    (next(folder.glob(".venv/lib/*/site-packages")) / "pip.py").write_text(PIP)
    shutil.copy(ROOT / "run", folder)
    (folder / "manage.py").write_text("import os, sys; print(sys.argv[1:], os.getcwd()); sys.exit(3)")
    return folder


def run(checkout, requirements):
    (checkout / "requirements.txt").write_text(requirements)
    command = [sys.executable, checkout / "run", "export", "a b"]
    result = subprocess.run(command, cwd=checkout.parent, capture_output=True, text=True)
    return result.returncode, result.stdout, result.stderr


def test_run_installs_only_when_the_requirements_changed_and_keeps_stdout_for_the_command(checkout):
    results = [run(checkout, requirements) for requirements in ("one", "one", "two")]
    assert {result[:2] for result in results} == {(3, f"['export', 'a b'] {checkout.parent}\n")}
    assert [stderr.splitlines()[1:] for *_, stderr in results] == [["pip installs one"], [], ["pip installs two"]]


def test_failed_install_is_reported_and_tried_again(checkout):
    for _ in range(2):
        status, stdout, stderr = run(checkout, "missing")
        assert (status, stdout) == (1, "")
        assert "pip could not install requirements.txt" in stderr


def test_requirements_pin_each_dependency_of_the_package_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if line and line[0] != "#"]
    pins = {pin.name: next(iter(pin.specifier)).version for pin in map(Requirement, lines)}
    needs = map(Requirement, sum(project["optional-dependencies"].values(), project["dependencies"]))
    assert [str(need) for need in needs if need.name not in pins or pins[need.name] not in need.specifier] == []
