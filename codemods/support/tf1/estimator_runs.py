"""`train_and_evaluate` on one machine, with its exporters and early stopping."""

# mypy: allow-untyped-defs, allow-untyped-calls

import collections
import os

import tensorflow as tf
import tensorflow.compat.v1 as tf1


class TrainSpec(
    collections.namedtuple(
        "TrainSpec", "input_fn max_steps hooks saving_listeners", defaults=[None, None, None]
    )
):
    """The arguments of `Estimator.train`."""


class EvalSpec(
    collections.namedtuple(
        "EvalSpec",
        "input_fn steps name hooks exporters start_delay_secs throttle_secs",
        defaults=[100, None, None, None, 120, 600],
    )
):
    """How to evaluate a new checkpoint, at most once in `throttle_secs`."""


class EvaluatingListener(tf1.train.CheckpointSaverListener):
    def __init__(self, estimator, spec, max_steps):
        self.estimator, self.spec, self.max_steps = estimator, spec, max_steps
        self.timer = tf1.train.SecondOrStepTimer(every_secs=spec.throttle_secs)
        self.has_started, self.metrics, self.exports = False, None, []

    def after_save(self, session, global_step_value):
        # The first checkpoint is written before any training.
        if self.has_started and self.timer.should_trigger_for_step(global_step_value):
            self.end(session, global_step_value)
        self.has_started = True

    def end(self, session, global_step_value):
        if global_step_value == self.timer.last_triggered_step():
            return
        self.timer.update_last_triggered_step(global_step_value)
        estimator, spec, path = self.estimator, self.spec, self.estimator.latest_checkpoint()
        metrics = estimator.evaluate(spec.input_fn, spec.steps, spec.hooks, path, spec.name)
        is_final = bool(self.max_steps) and metrics["global_step"] >= self.max_steps
        base, self.metrics = os.path.join(estimator.model_dir, "export"), metrics
        self.exports = [
            each.export(estimator, os.path.join(base, each.name), path, metrics, is_final)
            for each in tf.nest.flatten(spec.exporters or [])
        ]


def train_and_evaluate(estimator, train_spec, eval_spec):
    """Gives the last evaluation, and what the exporters gave."""
    if not (estimator.config.save_checkpoints_secs or estimator.config.save_checkpoints_steps):
        raise ValueError("train_and_evaluate needs a RunConfig that saves checkpoints")
    listener = EvaluatingListener(estimator, eval_spec, train_spec.max_steps)
    listeners = [*(train_spec.saving_listeners or []), listener]
    estimator.train(train_spec.input_fn, train_spec.hooks, None, train_spec.max_steps, listeners)
    return listener.metrics, listener.exports


def logged_metrics(pattern):
    """The results of the evaluations in these event files, in the order of their steps."""
    by_step = {}  # type: ignore[var-annotated]
    for path in sorted(tf.io.gfile.glob(pattern)):
        for event in tf1.train.summary_iterator(path):
            for value in event.summary.value:
                if value.HasField("simple_value"):
                    by_step.setdefault(event.step, {})[value.tag] = value.simple_value
    return dict(sorted(by_step.items()))


class Exporter:
    """A subclass has a `name`, and an `export` that takes what `LatestExporter.export` does."""

    name: str

    def export(self, estimator, export_path, checkpoint_path, eval_result, is_the_final_export):
        raise NotImplementedError


class LatestExporter(Exporter):
    def __init__(
        self, name, serving_input_receiver_fn, assets_extra=None, as_text=False, exports_to_keep=5
    ):
        self.name, self.exports_to_keep = name, exports_to_keep
        self.options = serving_input_receiver_fn, assets_extra, as_text

    def export(self, estimator, export_path, checkpoint_path, eval_result, is_the_final_export):
        folder = estimator.export_saved_model(export_path, *self.options, checkpoint_path)
        names = (name.rstrip("/") for name in tf.io.gfile.listdir(export_path))
        stamps = sorted(name for name in names if len(name) == 10 and name.isdigit())
        for stamp in stamps[: -self.exports_to_keep] if self.exports_to_keep else []:
            tf.io.gfile.rmtree(os.path.join(export_path, stamp))
        return folder


class FinalExporter(LatestExporter):
    def __init__(self, name, serving_input_receiver_fn, assets_extra=None, as_text=False):
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, None)

    def export(self, estimator, export_path, checkpoint_path, eval_result, is_the_final_export):
        if not is_the_final_export:
            return None
        return super().export(estimator, export_path, checkpoint_path, eval_result, True)


class BestExporter(LatestExporter):
    """Exports a result that beats all in the event files. As of old, the first is among those."""

    def __init__(
        self,
        name="best_exporter",
        serving_input_receiver_fn=None,
        event_file_pattern="eval/*.tfevents.*",
        compare_fn=lambda best, current: current["loss"] < best["loss"],
        assets_extra=None,
        as_text=False,
        exports_to_keep=5,
    ):
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, exports_to_keep)
        self.pattern, self.is_better, self.best = event_file_pattern, compare_fn, None

    def beats_best(self, result):
        is_best = self.best is None or self.is_better(self.best, result)
        self.best = result if is_best else self.best
        return is_best

    def export(self, estimator, export_path, checkpoint_path, eval_result, is_the_final_export):
        if self.best is None and self.pattern:
            for result in logged_metrics(os.path.join(estimator.model_dir, self.pattern)).values():
                self.beats_best(result)
        if not self.beats_best(eval_result):
            return None
        return super().export(estimator, export_path, checkpoint_path, eval_result, False)


class EarlyStoppingHook(tf1.train.SessionRunHook):
    def __init__(self, should_stop, every_secs, every_steps):
        self.should_stop = should_stop
        self.timer = tf1.train.SecondOrStepTimer(every_secs, every_steps)

    def begin(self):
        # Nothing reads this on one machine, but it is part of the checkpoints.
        with tf1.variable_scope("signal_early_stopping", reuse=tf1.AUTO_REUSE):
            flag = tf1.get_variable("STOP", initializer=False, trainable=False)
        self.stop, self.step = flag.assign(True), tf1.train.get_global_step()

    def before_run(self, run_context):
        return tf1.train.SessionRunArgs(self.step)

    def after_run(self, run_context, run_values):
        if self.timer.should_trigger_for_step(run_values.results):
            self.timer.update_last_triggered_step(run_values.results)
            if self.should_stop():
                run_context.session.run(self.stop)
                run_context.request_stop()


def make_early_stopping_hook(estimator, should_stop_fn, run_every_secs=60, run_every_steps=None):
    return EarlyStoppingHook(should_stop_fn, run_every_secs, run_every_steps)


def has_stalled(folder, metric, sign, patience, min_steps):
    """Whether `sign` times the metric has gone `patience` steps without a new high."""
    best, best_step = -float("inf"), 0
    for step, metrics in logged_metrics(os.path.join(folder, "events.out.tfevents.*")).items():
        if step >= min_steps:
            if sign * metrics[metric] > best:
                best, best_step = sign * metrics[metric], step
            if step - best_step >= patience:
                return True
    return False


def stop_if_no_increase_hook(
    estimator,
    metric_name,
    max_steps_without_increase,
    eval_dir=None,
    min_steps=0,
    run_every_secs=60,
    run_every_steps=None,
):
    test = eval_dir or estimator.eval_dir(), metric_name, 1, max_steps_without_increase, min_steps
    return EarlyStoppingHook(lambda: has_stalled(*test), run_every_secs, run_every_steps)


def stop_if_no_decrease_hook(
    estimator,
    metric_name,
    max_steps_without_decrease,
    eval_dir=None,
    min_steps=0,
    run_every_secs=60,
    run_every_steps=None,
):
    test = eval_dir or estimator.eval_dir(), metric_name, -1, max_steps_without_decrease, min_steps
    return EarlyStoppingHook(lambda: has_stalled(*test), run_every_secs, run_every_steps)
