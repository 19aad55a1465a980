"""The built-in callbacks on scripted losses, and what a callback of one's own is told."""

from textwrap import dedent

from survey.generating import table, variations, written
from survey.probe import Probe

BISECTED = True

MODEL = """
x, y = wave(7, 2), wave(7, 1, phase=1)
given = keras.Input((2,))
model = keras.Model(given, keras.layers.Dense(1, kernel_initializer="ones")(given))
model.compile(keras.optimizers.SGD(0.1), "mse")
"""
SCRIPT = """
class Script(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs=None):
        logs["loss"] = {course}[epoch]
"""
COURSES = {
    "falls, then stalls": "[5.0, 4.0, 3.0, 3.0, 3.2, 2.9, 3.1]",
    "falls": "[5.0, 4.0, 3.0, 2.0, 1.0, 0.5, 0.2]",
    "starts with NaN": "[np.nan, 4.0, 3.0, 2.0, 2.5, 2.6, 2.7]",
}
VALUES = table("""
    min_delta: 0.5 | -0.5
    patience: 1 | 2
    mode: "max"
    baseline: 0.1 | 3.5
    restore_best_weights save_best_only save_weights_only append: True
    start_from_epoch: 4
    factor: 0.5
    cooldown: 1
    min_lr: 0.05
    initial_value_threshold: 3.5
    period save_freq: 2
    separator: ";"
""")
CROSSED = [("baseline", "patience"), ("patience", "restore_best_weights")]
CROSSED += [("save_best_only", "save_freq")]
RATE = "float(keras.backend.get_value(model.optimizer.lr))"
BUILT_IN = {
    "EarlyStopping": (
        {"monitor": '"loss"'},
        {"epochs": "len(fitted.epoch)", "trained": "float(model.get_weights()[0].sum())"},
    ),
    "ReduceLROnPlateau": ({"monitor": '"loss"', "patience": "1"}, {"rate": RATE}),
    "ModelCheckpoint": (
        {"filepath": '"{epoch}.weights.h5"', "monitor": '"loss"', "save_weights_only": "True"},
        {"files": 'sorted(glob.glob("*.h5"))'},
    ),
}
SCHEDULES = [
    *("lambda epoch: 0.1 / (1 + epoch)", "lambda epoch, rate: rate / 2"),
    *("lambda epoch: np.float32(0.05)", "lambda epoch, rate: rate * tf.math.exp(-0.1)"),
]
HOOKS = {
    "on_train_begin": "",
    "on_train_end": "",
    "on_epoch_begin": "step, ",
    "on_epoch_end": "step, ",
    "on_batch_begin": "step, ",
    "on_batch_end": "step, ",
    **{f"on_{work}_{end}": "" for work in ("test", "predict") for end in ("begin", "end")},
    **{
        f"on_{work}_batch_{end}": "step, "
        for work in ("train", "test", "predict")
        for end in ("begin", "end")
    },
}
FIT = "model.fit(x, y, batch_size=3, epochs=2, shuffle=False, verbose=0, {})"
COUNTER = """
import threading
class Counter(keras.callbacks.Callback):
    in_step = []
    def on_batch_end(self, batch, logs=None):
        self.in_step.append(threading.current_thread() is threading.main_thread())
"""
WATCHERS = {
    "EarlyStopping": ('"loss", patience=1', ("best", "wait", "stopped_epoch")),
    "ReduceLROnPlateau": ('"loss", patience=1', ("best", "wait")),
    "ModelCheckpoint": ('"m.weights.h5", "loss", 0, True, True', ("best",)),
}
BY_HAND = """
    callback.set_model(model)
    model.stop_training = False
    {begin}
    for epoch, loss in enumerate([3.0, 2.0, 2.5, 2.6]):
        callback.on_epoch_end(epoch, {{"loss": loss}})
"""
READS = [
    *("self.model.history.history.get('loss')", "self.model.history.epoch", "sorted(logs)"),
    *("float(logs['loss'].item())", "logs['val_loss']", "self.validation_data[0].shape"),
    *("self.model.evaluate(x, y, verbose=0)", "self.model.stop_training"),
    "float(keras.backend.get_value(self.model.optimizer.iterations))",
]


def probes(release):
    yield from built_in(release)
    yield from logging_ones()
    yield from hooks(release)
    yield from ways_to_pass()
    yield from kept_state()
    yield from after_an_epoch()


def scripted(name, variation, made, course, looks, more=""):
    lines = [
        "import glob",
        MODEL + SCRIPT.format(course=COURSES[course]),
        f"callback = keras.callbacks.{name}({made})",
        "fitted = model.fit(",
        f"    x, y, epochs=7, shuffle=False, callbacks=[Script(), callback], verbose=0{more}",
        ")",
        *(f'see("{aspect}", {look})' for aspect, look in looks.items()),
    ]
    return Probe(f"callbacks.{name}", f"({variation}) on a loss that {course}", "\n".join(lines))


def built_in(release):
    for name, (usual, looks) in BUILT_IN.items():
        signature = release.snapshot.get(f"{release.package}.callbacks.{name}").signature
        values = VALUES | {key: [value, *VALUES.get(key, [])] for key, value in usual.items()}
        _, changes = variations(name, signature, values, CROSSED)
        changes = [change for change in changes if not change.items() <= usual.items()]
        missing = {"monitor": '"val_loss"'}
        if name == "ModelCheckpoint":
            missing["save_best_only"] = "True"
        for change in [{}, *changes, missing]:
            is_about_course = not change.keys() - {"patience", "baseline", "restore_best_weights"}
            is_about_course = is_about_course or change == {"save_best_only": "True"}
            for course in COURSES if is_about_course else list(COURSES)[:1]:
                yield scripted(name, written(change), written(usual | change), course, looks)


def logging_ones():
    course = next(iter(COURSES))
    for schedule in SCHEDULES:
        looks = {"rate": RATE, "trained": "float(model.get_weights()[0].sum())"}
        yield scripted("LearningRateScheduler", schedule, schedule, course, looks)
    for course in ("falls", "starts with NaN"):
        yield scripted("TerminateOnNaN", "", "", course, {"epochs": "len(fitted.epoch)"})
    looks = {"columns": 'open("log.csv").readline()', "lines": 'len(open("log.csv").readlines())'}
    for options in ("", ', separator=";"', ", append=True"):
        for more in ("", ", validation_data=(x, y)"):
            made = f'"log.csv"{options}'
            yield scripted("CSVLogger", made + more, made, "falls", looks, more)


def hooks(release):
    """Each hook by itself: when it is called, and with which logs."""
    base = release.snapshot.members(f"{release.package}.callbacks.Callback")
    for hook, step in ((hook, step) for hook, step in HOOKS.items() if hook in base):
        run = FIT.format("validation_data=(x, y), callbacks=[Watch()]")
        if "predict" in hook:
            run = "model.predict(x, batch_size=3, callbacks=[Watch()], verbose=0)"
        reads = {"steps": step.strip(", ") or "None"}
        if hook.endswith("_end") and "predict" not in hook:
            reads["loss"] = '(logs or {}).get("loss")'
        if "batch" in hook:
            reads["size"] = '(logs or {}).get("size")'
        for aspect, read in reads.items():
            for name in ("logs", "values") if aspect == "steps" else ("logs",):
                body = f"""
                    seen = []
                    class Watch(keras.callbacks.Callback):
                        def {hook}(self, {step}{name}=None):
                            seen.append({read})
                    {run}
                    see("{aspect}", seen)
                """
                yield Probe(f"callbacks.Callback.{hook}", f"{aspect}, {name}", MODEL + dedent(body))
    for key in ("epochs", "steps", "verbose", "batch_size", "samples", "metrics", "do_validation"):
        body = f"""
            class Watch(keras.callbacks.Callback):
                def on_train_begin(self, logs=None):
                    self.value = self.params["{key}"]
            watch = Watch()
            {FIT.format("callbacks=[watch]")}
            see("value", watch.value)
        """
        yield Probe("callbacks.Callback.params", key, MODEL + dedent(body))
    for hook in ("on_batch_begin", "on_batch_end", "on_epoch_begin", "on_epoch_end"):
        body = f"""
            class Stop(keras.callbacks.Callback):
                def {hook}(self, step, logs=None):
                    self.model.stop_training = step == 1 or self.model.stop_training
            fitted = {FIT.format("validation_data=(x, y), callbacks=[Stop()]")}
            see("trained", float(model.get_weights()[0].sum()))
            see("validated", len(fitted.history.get("val_loss", [])))
        """
        yield Probe(f"callbacks.Callback.{hook}", "stops training", MODEL + dedent(body))
    for hook in ("on_epoch_end", "on_batch_end", "on_train_batch_end", "on_test_batch_end"):
        body = f"""
            seen = []
            watch = keras.callbacks.LambdaCallback({hook}=lambda step, _: seen.append(step))
            {FIT.format("validation_data=(x, y), callbacks=[watch]")}
            see("steps", seen)
        """
        yield Probe("callbacks.LambdaCallback", hook, MODEL + dedent(body))
    body = f"""
        seen = []
        watch = keras.callbacks.LambdaCallback(None, None, None, lambda *a: seen.append(a[0]))
        {FIT.format("callbacks=[watch]")}
        see("steps", seen)
    """
    yield Probe("callbacks.LambdaCallback", "by position", MODEL + dedent(body))


def kept_state():
    """What a callback that watches the loss remembers, also in a loop of the user's own."""
    fit = FIT.format("callbacks=[callback]")
    for name, (given, attributes) in WATCHERS.items():
        made = f"{MODEL}callback = keras.callbacks.{name}({given})\n"
        uses = {
            "before training": "",
            "after a fit": fit,
            "after a second fit": f"{fit}\ny = y + 9\n{fit}",
            "given a best": f"callback.best = 0.01\n{fit}",
            "called by hand": dedent(BY_HAND).format(begin="callback.on_train_begin()"),
            "called by hand, with no beginning": dedent(BY_HAND).format(begin=""),
        }
        for use, lines in uses.items():
            looks = [f'see("{one}", float(callback.{one}))' for one in attributes]
            yield Probe(f"callbacks.{name}", use, "\n".join([made, lines, *looks]))
    for begin in ("callbacks.on_train_begin()", ""):
        body = f"""
            history = keras.callbacks.History()
            history.epoch = []
            callbacks = keras.callbacks.CallbackList([history])
            callbacks.set_model(model)
            {begin}
            callbacks.on_train_batch_begin(0)
            callbacks.on_train_batch_end(0, {{"loss": 1.0}})
            callbacks.on_epoch_end(0, {{"loss": 1.0}})
            callbacks.on_train_end()
            see("history", history.history)
        """
        variation = "called by hand" + ", with no beginning" * (not begin)
        yield Probe("callbacks.CallbackList", variation, MODEL + dedent(body))


def after_an_epoch():
    for read in READS:
        body = f"""
            seen = []
            class Watch(keras.callbacks.Callback):
                def on_epoch_end(self, epoch, logs=None):
                    seen.append(np.array({read}).tolist())
            fitted = {FIT.format("validation_data=(x, y), callbacks=[Watch()]")}
            see("read", seen)
            see("history", fitted.history)
        """
        yield Probe("callbacks.Callback.on_epoch_end", read, MODEL + dedent(body))


def ways_to_pass():
    for given in ("[Counter()]", "(Counter(),)", "Counter()", "[[Counter()]]", "[None, Counter()]"):
        lines = [
            MODEL,
            COUNTER,
            FIT.format(f"callbacks={given}"),
            'see("in step", Counter.in_step)',
        ]
        yield Probe("Model.fit", f"callbacks={given}", "\n".join(lines))
