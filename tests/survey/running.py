"""Runs programs on real runtimes, one process for many, and keeps the results on disk."""

import ast
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path

from uv import find_uv_bin

from codemods.cache_folder import cache_folder
from codemods.verify.recipes import RECIPES
from codemods.verify.runtimes import runtime

HERE = Path(__file__).parent
STORE = cache_folder() / "survey"
IMAGE_PACKAGES = {
    "1.15": ["pillow==9.5.0"],
    "2.4": ["pillow==9.5.0", "scipy==1.7.3"],
    "2.15": ["pillow==9.5.0", "scipy==1.11.4"],
    "today": ["pillow==9.5.0", "scipy==1.17.1"],
}
INSTRUMENTS = {
    node.name: ast.unparse(node)
    for node in ast.parse((HERE / "instruments.py").read_text()).body
    if isinstance(node, ast.FunctionDef | ast.ClassDef)
}


@dataclass(frozen=True)
class Job:
    source: str
    compiled: bool
    standalone: bool = False
    support: str = ""

    @cached_property
    def key(self):
        called = INSTRUMENTS.keys() & re.findall(r"\w+", self.source)
        used = sorted(set().union(*map(needed_by, {"plain", *called})))
        text = json.dumps([asdict(self), [INSTRUMENTS[name] for name in used]])
        return hashlib.sha256(text.encode()).hexdigest()[:20]


@cache
def needed_by(instrument):
    called = INSTRUMENTS.keys() & re.findall(r"(\w+)\(", INSTRUMENTS[instrument])
    return {instrument}.union(*map(needed_by, called - {instrument}))


def results(family, era, jobs):
    """What each job sees on one runtime. Only those that are not yet stored are run."""
    versions = "-".join(re.findall(r"==([\d.]+)", " ".join(RECIPES[era][1])))
    file = STORE / f"{family}-{versions}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch()
    stored, died = read(file), None
    while waiting := [job for job in dict.fromkeys(jobs) if job.key not in stored]:
        if waiting[0] == died:
            with file.open("a") as output:
                crash = {"run": {"raises": "Crash", "message": "the process died"}}
                print(json.dumps([died.key, crash]), file=output)
        else:
            print(f"{family}: {len(waiting)} programs on {era}", file=sys.stderr)
            work(era, waiting, file)
            died = waiting[0]
        stored = read(file)
    return {job: stored[job.key] for job in jobs}


def read(file):
    return dict(map(json.loads, file.read_text().splitlines()))


def work(era, jobs, file):
    python = sys.executable if era == "today" else runtime(era)
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "jobs.jsonl")
        listing.write_text("".join(json.dumps({**asdict(j), "key": j.key}) + "\n" for j in jobs))
        settings = {
            "PYTHONPATH": str(image_packages(era, python)),
            "PYTHONHASHSEED": "0",
            "KERAS_HOME": folder,
            "CUDA_VISIBLE_DEVICES": "",
            "TF_ENABLE_ONEDNN_OPTS": "0",
            **dict.fromkeys(["TF_NUM_INTRAOP_THREADS", "OMP_NUM_THREADS"], "1"),
        }
        command = [python, HERE / "worker.py", listing, file]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    if done.returncode > 0:  # A probe that kills its process does so by a signal.
        sys.exit(f"The survey's worker failed on {era}:\n{done.stderr[-3000:]}")


def image_packages(era, python):
    """They are kept apart, so that the runtimes stay as `verify` builds them."""
    folder = STORE / f"packages-{era}"
    if not (folder / "PIL").exists():
        install = [find_uv_bin(), "pip", "install", "--quiet", "--no-deps", "--python", python]
        subprocess.run([*install, "--target", folder, *IMAGE_PACKAGES[era]], check=True)
    return folder
