"""Runs probes on the TensorFlow that runs this script: `python worker.py JOBS RESULTS`.

Both files have a JSON object to a line. It runs on Python 3.7, and imports nothing from tfmod.
"""

import ast
import gc
import json
import os
import random
import signal
import sys
import tempfile
import types
import warnings

import instruments
import numpy as np
import tensorflow as tf

SECONDS = 300


def observations(job):
    """What each `see` saw. One that raises does not stop the others."""
    seen = {}

    def see(name, value):
        if isinstance(value, instruments.Aspects):
            seen.update({f"{name} {part}".strip(): found for part, found in value.items()})
        else:
            seen[name] = instruments.plain(value)

    names = {**vars(instruments), "see": see, "__name__": "probe"}
    tree = ast.parse(job["source"])
    for statement in list(tree.body):
        tree.body = [statement]
        try:
            exec(compile(tree, "main.py", "exec"), names)
        except Exception as error:
            call = getattr(statement, "value", None)
            if getattr(getattr(call, "func", None), "id", "") != "see":
                return {**seen, "run": instruments.raised(error)}
            seen[ast.literal_eval(call.args[0]) or "run"] = instruments.raised(error)
    return seen


def prepare(job, count):
    instruments.start_afresh(job["standalone"], thoroughly=count % 50 == 0)
    if tf.executing_eagerly():
        from tensorflow.python import pywrap_tfe
        from tensorflow.python.eager import context

        tf.config.run_functions_eagerly(not job["compiled"])
        if hasattr(pywrap_tfe, "TFE_ContextSetRunEagerOpAsFunction"):
            # Otherwise each op is compiled to a function, which takes most of a probe's time.
            context.ensure_initialized()
            pywrap_tfe.TFE_ContextSetRunEagerOpAsFunction(context.context()._handle, False)
    random.seed(0)
    np.random.seed(0)
    tf.compat.v1.set_random_seed(0)
    sys.modules.pop("tf_legacy", None)
    for name, text in {"main": job["source"], "tf_legacy": job["support"]}.items():
        # AutoGraph reads the source of what it converts.
        with open(f"{name}.py", "w") as file:
            file.write(text)
    if job["support"]:
        module = sys.modules["tf_legacy"] = types.ModuleType("tf_legacy")
        exec(compile(job["support"], "tf_legacy.py", "exec"), vars(module))


def main(jobs, results):
    warnings.simplefilter("ignore")
    gc.freeze()  # Each collection would walk all of TensorFlow.
    gc.set_threshold(20_000)
    with open(jobs) as lines, open(results, "a") as output:
        for count, job in enumerate(map(json.loads, lines)):
            with tempfile.TemporaryDirectory(dir=os.path.dirname(jobs)) as folder:
                os.chdir(folder)
                signal.alarm(SECONDS)
                prepare(job, count)
                print(json.dumps([job["key"], observations(job)]), file=output, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
