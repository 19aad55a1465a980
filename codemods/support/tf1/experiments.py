"""`contrib.learn.Experiment` round a `tf.estimator.Estimator`, on one machine."""

# mypy: allow-untyped-defs, allow-untyped-calls

import time

import tensorflow.compat.v1 as tf1

from codemods.support.tf1.estimators import RunConfig


class LearnRunConfig(RunConfig):
    """That of `contrib.learn`. As before, only `session_config` reaches an Estimator's Session."""

    def __init__(
        self,
        master=None,
        num_cores=0,
        log_device_placement=False,
        gpu_memory_fraction=1,
        tf_random_seed=None,
        save_summary_steps=100,
        save_checkpoints_secs=...,
        save_checkpoints_steps=...,
        keep_checkpoint_max=5,
        keep_checkpoint_every_n_hours=10000,
        log_step_count_steps=100,
        *,
        model_dir=None,
        session_config=None,
    ):
        if master:
            raise NotImplementedError("this Estimator runs on one machine, with no master")
        every = ... if save_checkpoints_steps is None else save_checkpoints_steps
        saving = save_summary_steps, every, save_checkpoints_secs
        keeping = keep_checkpoint_max, keep_checkpoint_every_n_hours, log_step_count_steps
        super().__init__(model_dir, tf_random_seed, *saving, session_config, *keeping)


class ValidatingListener(tf1.train.CheckpointSaverListener):
    """Evaluates new checkpoints, at most once in so many steps."""

    def __init__(self, evaluate, every_steps):
        self.evaluate, self.timer = evaluate, tf1.train.SecondOrStepTimer(every_steps=every_steps)

    def after_save(self, session, global_step_value):
        if self.timer.should_trigger_for_step(global_step_value):
            self.timer.update_last_triggered_step(global_step_value)
            self.evaluate()


class Experiment:
    def __init__(
        self,
        estimator,
        train_input_fn,
        eval_input_fn,
        *,
        train_steps=None,
        eval_steps=100,
        train_monitors=None,
        eval_hooks=None,
        eval_delay_secs=120,
        min_eval_frequency=None,
        saving_listeners=None,
    ):
        self.estimator, self.train_steps, self.eval_steps = estimator, train_steps, eval_steps
        self.train_input_fn, self.eval_input_fn = train_input_fn, eval_input_fn
        self.train_hooks, self.eval_hooks = list(train_monitors or []), eval_hooks
        self.eval_delay_secs, self.listeners = eval_delay_secs, list(saving_listeners or [])
        self.min_eval_frequency = 1 if min_eval_frequency is None else min_eval_frequency

    def extend_train_hooks(self, additional_hooks):
        self.train_hooks += additional_hooks

    def _train(self, *listeners, **length):
        length["saving_listeners"] = [*self.listeners, *listeners]
        return self.estimator.train(self.train_input_fn, self.train_hooks, **length)

    def _evaluate(self, name=None):
        options = {"hooks": self.eval_hooks, "name": name}
        return self.estimator.evaluate(self.eval_input_fn, self.eval_steps, **options)

    def train(self, delay_secs=None):
        time.sleep(delay_secs or 0)
        return self._train(max_steps=self.train_steps)

    def evaluate(self, delay_secs=None, name=None):
        time.sleep((self.eval_delay_secs if delay_secs is None else delay_secs) or 0)
        return self._evaluate(name or "one_pass")

    def train_and_evaluate(self):
        every = self.min_eval_frequency
        listeners = [ValidatingListener(self._evaluate, every)] if every else []
        self._train(*listeners, max_steps=self.train_steps)
        return self._evaluate(), []

    def test(self):
        self._train(steps=1)
        return self.estimator.evaluate(self.eval_input_fn, 1, name="one_pass")


def run_experiment(experiment_fn, output_dir=None, schedule=None, run_config=None, hparams=None):
    """`learn_runner.run`. The schedule names a method of the Experiment."""
    if run_config is None:
        experiment = experiment_fn(output_dir=output_dir)
    else:
        experiment = experiment_fn(run_config=run_config, hparams=hparams)
    return getattr(experiment, schedule or "train_and_evaluate")()
