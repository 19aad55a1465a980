"""python start.py old|new FOLDER: does the job in FOLDER/job.json, and writes an answer there."""

from __future__ import annotations

import importlib
import json
import sys
import traceback
import types
from pathlib import Path


def main(side: str, folder: Path) -> None:
    # With tfmod's parent folder on the path, this Python would find the packages of another.
    package = sys.modules["codemods"] = types.ModuleType("codemods")
    package.__path__ = [str(Path(__file__).parents[2])]
    del sys.path[0]
    from codemods.convert.inside.failures import cause_of

    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    try:
        answer = importlib.import_module(f"codemods.convert.inside.{side}.main").run(job, folder)
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        answer = {"failure": cause_of(error)}
    (folder / f"{side}.json").write_text(json.dumps(answer), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
