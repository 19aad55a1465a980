"""Python runs this at start-up, since `verify` puts its folder on PYTHONPATH."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))

if "TFMOD_PROBE" in os.environ:
    sys.path[:] = [folder for folder in sys.path if folder != HERE]
    spec: Any = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec:  # This file hides the environment's own.
        spec.loader.exec_module(importlib.util.module_from_spec(spec))

if "TFMOD_PROBE" in os.environ and "tfmod_probe" not in sys.modules:
    package = os.path.join(os.path.dirname(HERE), "__init__.py")
    spec = importlib.util.spec_from_file_location("tfmod_probe", package)
    sys.modules["tfmod_probe"] = importlib.util.module_from_spec(spec)
    importlib.import_module("tfmod_probe.boot").start()
