"""Times tfmod beside `ast.parse`, ruff and tf_upgrade_v2, on a tree and on ten copies of it.

    make benchmark TREE=path/to/project

Every run is on a scratch copy. It needs a POSIX system.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

import codemods

BIN = Path(sys.executable).parent
FLOOR = """
import ast, pathlib
for path in pathlib.Path().rglob("*.py"):
    try:
        ast.parse(path.read_bytes())
    except SyntaxError:
        pass
"""


def measured(command, folder):
    """CPU seconds, wall seconds and peak megabytes of the largest process."""
    env = os.environ | {"TFMOD_CACHE_DIR": str(folder.parent / "cache")}
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    child = subprocess.Popen(command, cwd=folder, env=env, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise click.ClickException(f"{' '.join(map(str, command))} failed")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024


def runs(folder, with_peer):
    tfmod = BIN / "tfmod"
    yield (
        "`ast.parse` (the floor)",
        min(measured([sys.executable, "-c", FLOOR], folder) for _ in range(3)),
    )
    yield "`ruff check`", measured([BIN / "ruff", "check", "--no-cache", "--isolated"], folder)
    if with_peer:
        peer = [
            BIN / "tf_upgrade_v2",
            "--intree",
            ".",
            "--outtree",
            "../out",
            "--reportfile",
            "../log",
        ]
        yield "`tf_upgrade_v2`", measured(peer, folder)
    yield "`tfmod --help`", measured([tfmod, "--help"], folder)
    yield "`check`, cold", measured([tfmod, "check"], folder)
    yield "`check`, nothing changed", measured([tfmod, "check"], folder)
    files = sorted(folder.rglob("*.py"), key=lambda path: (path.stat().st_size, path))
    with files[len(files) // 2].open("a") as file:
        file.write("\n\ndef added(x):\n    return x\n")
    yield "`check`, the median file edited", measured([tfmod, "check"], folder)
    yield "`fix --unsafe`", measured([tfmod, "fix", "--unsafe"], folder)


@click.command()
@click.argument("tree", type=click.Path(exists=True, file_okay=False))
@click.option("--copies", multiple=True, type=int, default=(1, 10))
def benchmark(tree, copies):
    compileall.compile_dir(Path(codemods.__file__).parent, quiet=1)  # As an install does.
    for count in copies:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "tree")
            for number in range(count):
                shutil.copytree(tree, folder / f"copy{number}")
            print(f"\n| {count} x the tree | CPU s | x floor | wall s | MB |\n{'| --- ' * 5}|")
            floor = None
            for name, (cpu, wall, megabytes) in runs(folder, with_peer=count == 1):
                floor = floor or cpu
                cells = f"{cpu:.2f} | {cpu / floor:.1f} | {wall:.2f} | {megabytes:.0f}"
                print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    benchmark()
