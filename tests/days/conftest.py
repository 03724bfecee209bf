"""The product as its users get it: installed outside the checkout, and run in a folder with modules of their own."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.experts import truth_of
from tests.support import REPOSITORY


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def installed(folder, *requirement):
    call(sys.executable, "-m", "venv", "--without-pip", folder)
    call(sys.executable, "-m", "pip", "--python", folder / "bin" / "python", "install", "--no-compile", *requirement)
    return folder / "bin"


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A repository that holds the working tree, committed or not."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("reviewer", "db", "models"):
        shutil.copytree(REPOSITORY / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, folder)
    for step in (["init"], ["add", "."], ["commit", "--message", "Source"]):
        call("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *step, cwd=folder)
    return folder


@pytest.fixture(scope="session")
def from_wheel(source, tmp_path_factory):
    """The programs of an environment that has only what the wheel asks for."""
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, source)
    yield installed(folder / "venv", *folder.glob("*.whl"))
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def from_git(source, tmp_path_factory):
    """Its other packages are those of the tests, since torch is gigabytes."""
    folder = tmp_path_factory.mktemp("git")
    programs = installed(folder, "--no-deps", f"git+{source.as_uri()}")
    own = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (own / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return programs


@pytest.fixture
def home(tmp_path):
    for name in ("models", "db"):
        (tmp_path / f"{name}.py").write_text(f"raise SystemExit('This is the {name}.py of the user.')\n")
    return tmp_path


@pytest.fixture
def command(from_wheel, home):
    return lambda *arguments: call(from_wheel / "reviewer", *arguments, cwd=home)


@pytest.fixture
def truth(data):
    """PlantDoc's published labels, from which the simulated experts answer."""
    return truth_of(data / "plantdoc" / "published.csv")
