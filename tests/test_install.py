"""butfor works outside the checkout. `make check-install` does the same with fresh dependencies."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent
PACKAGE = REPOSITORY / "src" / "butfor"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, REPOSITORY)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository that holds what a commit of the working tree would."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    shutil.copytree(PACKAGE, folder / "src" / "butfor")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, folder)
    settings = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "Test")):
        run("git", *settings, *step, cwd=folder)
    return f"git+{folder.as_uri()}"


def files_in(package):
    files = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(package) for path in files}


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_answers(source, tmp_path):
    site = tmp_path / "site"
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target", site)
    run(sys.executable, "-m", "pip", "install", *options, source(tmp_path / "source"))
    assert files_in(site / "butfor") == files_in(PACKAGE)

    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert str(site) in run(sys.executable, "-c", "import butfor; print(butfor)", **outside)
    story = (REPOSITORY / "examples" / "orchard.txt").read_text(encoding="utf-8")
    answer = run(site / "bin" / "butfor", "ask", "--json", input=story, **outside)
    assert json.loads(answer)["status"] == "exact"
