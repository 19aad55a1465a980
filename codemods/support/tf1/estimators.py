"""`tf.estimator.Estimator` on one machine. It reads and writes the old `model_dir`."""

# mypy: allow-untyped-defs, allow-untyped-calls

import collections
import contextlib
import copy
import inspect
import json
import os
import sys
import tempfile
import time

import numpy as np
import tensorflow as tf
import tensorflow.compat.v1 as tf1
from tensorflow.python.training.training_util import _get_or_create_global_step_read

from codemods.support.tf1.contrib_training import ModeKeys
from codemods.support.tf1.estimator_exports import serving_signatures


class EstimatorSpec(
    collections.namedtuple(
        "EstimatorSpec",
        "mode predictions loss train_op eval_metric_ops export_outputs"
        " training_chief_hooks training_hooks scaffold evaluation_hooks prediction_hooks",
        defaults=[None, None, None, None, None, None, None, None, None, None],
    )
):
    """What a model function gives."""


class WarmStartSettings(
    collections.namedtuple(
        "WarmStartSettings",
        "ckpt_to_initialize_from vars_to_warm_start"
        " var_name_to_vocab_info var_name_to_prev_var_name",
        defaults=[".*", None, None],
    )
):
    """The arguments of `train.warm_start`."""


class RunConfig:
    """By default a checkpoint is written every ten minutes."""

    master = evaluation_master = ""
    is_chief, task_type, task_id, global_id_in_cluster = True, "worker", 0, 0
    cluster_spec, num_worker_replicas, num_ps_replicas = None, 1, 0

    def __init__(
        self,
        model_dir=None,
        tf_random_seed=None,
        save_summary_steps=100,
        save_checkpoints_steps=...,
        save_checkpoints_secs=...,
        session_config=None,
        keep_checkpoint_max=5,
        keep_checkpoint_every_n_hours=10000,
        log_step_count_steps=100,
        train_distribute=None,
        *,
        eval_distribute=None,
    ):
        steps, secs = save_checkpoints_steps, save_checkpoints_secs
        self.save_checkpoints_steps = None if steps is ... else steps
        self.save_checkpoints_secs = secs if secs is not ... else 600 if steps is ... else None
        self.model_dir, self.tf_random_seed = model_dir, tf_random_seed
        self.save_summary_steps, self.session_config = save_summary_steps, session_config
        self.keep_checkpoint_max = keep_checkpoint_max
        self.keep_checkpoint_every_n_hours = keep_checkpoint_every_n_hours
        self.log_step_count_steps = log_step_count_steps
        self.train_distribute, self.eval_distribute = train_distribute, eval_distribute

    def replace(self, **kwargs):
        if unknown := kwargs.keys() - vars(self).keys():
            raise ValueError(f"RunConfig has no {', '.join(sorted(unknown))} to replace")
        new = copy.copy(self)
        if kwargs.get("save_checkpoints_steps") or kwargs.get("save_checkpoints_secs"):
            new.save_checkpoints_steps = new.save_checkpoints_secs = None
        vars(new).update(kwargs)
        return new


class IteratorHook(tf1.train.SessionRunHook):
    def __init__(self, iterator):
        self.initializer = iterator.initializer

    def after_create_session(self, session, coord):
        session.run(self.initializer)


def call_with(function, **offered):
    """Call it with those of these arguments that it names, and that no `partial` has bound."""
    names = inspect.signature(function).parameters.keys() - getattr(function, "keywords", {})
    return function(**{name: value for name, value in offered.items() if name in names})


class Estimator:
    """Builds the model function's graph anew for each call, and restores the last checkpoint."""

    def __init__(self, model_fn, model_dir=None, config=None, params=None, warm_start_from=None):
        config = config or RunConfig()
        jobs = json.loads(os.environ.get("TF_CONFIG") or "{}").get("cluster", {})
        if config.train_distribute or config.eval_distribute or sum(map(len, jobs.values())) > 1:
            raise NotImplementedError("this Estimator runs on one machine, with no strategy")
        folders = {os.fspath(folder) for folder in (model_dir, config.model_dir) if folder}
        if len(folders) > 1:
            raise ValueError(f"the Estimator and its RunConfig differ in model_dir: {folders}")
        self.model_dir = folders.pop() if folders else tempfile.mkdtemp()
        session_config = config.session_config or tf1.ConfigProto(allow_soft_placement=True)
        self.config = config.replace(model_dir=self.model_dir, session_config=session_config)
        self._model_fn, self._params = model_fn, copy.deepcopy(params or {})
        if warm_start_from is not None and not isinstance(warm_start_from, WarmStartSettings):
            path = tf.compat.as_str(os.fspath(warm_start_from))
            exported = os.path.join(path, "variables", "variables")
            is_export = tf.io.gfile.exists(f"{exported}.index")
            warm_start_from = WarmStartSettings(exported if is_export else path)
        self._warm_start = warm_start_from

    @property
    def params(self):
        return copy.deepcopy(self._params)

    def latest_checkpoint(self):
        return tf.train.latest_checkpoint(self.model_dir)

    def get_variable_names(self):
        return [name for name, _ in tf.train.list_variables(self.model_dir)]

    def get_variable_value(self, name):
        return tf.train.load_variable(self.model_dir, name)

    def eval_dir(self, name=None):
        return os.path.join(self.model_dir, f"eval_{name}" if name else "eval")

    def model_fn(self, features, labels, mode, config):
        return self._spec(features, labels, mode, self._params_for(mode))

    def _params_for(self, mode):
        return self.params

    def _spec(self, features, labels, mode, params):
        given = {"labels": labels, "mode": mode, "params": params, "config": self.config}
        return call_with(self._model_fn, features=features, **given)

    @contextlib.contextmanager
    def _graph(self):
        # Keras numbered its layers afresh in each graph, and checkpoints go by those names.
        if naming := sys.modules.get("keras.src.utils.naming"):
            naming.reset_uids()
        with tf.Graph().as_default():
            tf1.set_random_seed(self.config.tf_random_seed)
            tf1.train.create_global_step()
            yield

    def _build(self, input_fn, mode, hooks, checkpoint=None):
        """The model function's result, and the hooks with that of the input before them."""
        with tf.device("/cpu:0"):
            batch = call_with(
                input_fn, mode=mode, params=self._params_for(mode), config=self.config
            )
        hooks = list(hooks or [])
        if isinstance(batch, tf.data.Dataset):
            iterator = tf1.data.make_initializable_iterator(batch)
            batch, hooks = iterator.get_next(), [IteratorHook(iterator), *hooks]
        features, labels = batch if isinstance(batch, list | tuple) else (batch, None)
        spec = self.model_fn(features, None if mode == ModeKeys.PREDICT else labels, mode, None)
        if self._warm_start and not checkpoint:
            tf1.train.warm_start(*self._warm_start)
        return spec._replace(scaffold=spec.scaffold or tf1.train.Scaffold()), hooks

    def _session(self, scaffold, checkpoint, hooks):
        creator = tf1.train.ChiefSessionCreator(
            scaffold, config=self.config.session_config, checkpoint_filename_with_path=checkpoint
        )
        return tf1.train.MonitoredSession(creator, hooks)

    def train(self, input_fn, hooks=None, steps=None, max_steps=None, saving_listeners=None):
        done = self.get_variable_value("global_step") if self.latest_checkpoint() else 0
        if max_steps is not None and max_steps <= done:
            return self
        with self._graph():
            step, config = tf1.train.get_global_step(), self.config
            # Hooks read the step through this, before the training op moves it.
            _get_or_create_global_step_read()
            spec, hooks = self._build(input_fn, ModeKeys.TRAIN, hooks)
            if steps is not None or max_steps is not None:
                hooks.append(tf1.train.StopAtStepHook(steps, max_steps))
            loss = tf.reshape(spec.loss, [])
            if "loss" not in [s.op.name for s in tf1.get_collection(tf1.GraphKeys.SUMMARIES)]:
                tf1.summary.scalar("loss", loss)
            hooks.append(tf1.train.NanTensorHook(loss))
            if every := config.log_step_count_steps:
                hooks.append(tf1.train.LoggingTensorHook({"loss": loss, "step": step}, every))
            hooks += [*(spec.training_hooks or []), *(spec.training_chief_hooks or [])]
            with tf1.train.MonitoredTrainingSession(
                checkpoint_dir=self.model_dir,
                scaffold=spec.scaffold,
                chief_only_hooks=self._saver_hooks(spec.scaffold, hooks, saving_listeners),
                hooks=hooks,
                save_checkpoint_secs=0,
                save_summaries_steps=config.save_summary_steps,
                config=config.session_config,
                log_step_count_steps=config.log_step_count_steps,
            ) as session:
                while not session.should_stop():
                    session.run([spec.train_op, loss])
        return self

    def _saver_hooks(self, scaffold, hooks, listeners):
        """The hook that writes checkpoints, unless the program has its own."""
        config = self.config
        if not scaffold.saver and not tf1.get_collection(tf1.GraphKeys.SAVERS):
            saver = tf1.train.Saver(
                sharded=True,
                max_to_keep=config.keep_checkpoint_max,
                keep_checkpoint_every_n_hours=config.keep_checkpoint_every_n_hours,
                defer_build=True,
                save_relative_paths=True,
            )
            tf1.add_to_collection(tf1.GraphKeys.SAVERS, saver)
        for hook in hooks:
            if isinstance(hook, tf1.train.CheckpointSaverHook):
                hook._listeners = [*hook._listeners, *(listeners or [])]
                return []
        every = config.save_checkpoints_secs, config.save_checkpoints_steps
        if not any(every):
            return []
        options = {"scaffold": scaffold, "listeners": listeners}
        return [tf1.train.CheckpointSaverHook(self.model_dir, *every, **options)]

    def evaluate(self, input_fn, steps=None, hooks=None, checkpoint_path=None, name=None):
        checkpoint = checkpoint_path or self.latest_checkpoint()
        with self._graph():
            spec, hooks = self._build(input_fn, ModeKeys.EVAL, hooks, checkpoint)
            metrics = {**(spec.eval_metric_ops or {}), "loss": tf1.metrics.mean(spec.loss)}
            update = tf.group([update for _, update in metrics.values()])
            values = {key: value for key, (value, _) in sorted(metrics.items())}
            final = tf1.train.FinalOpsHook({**values, "global_step": tf1.train.get_global_step()})
            scaffold = spec.scaffold
            if scaffold.local_init_op is not None:
                start = tf.group(scaffold.local_init_op, scaffold.default_local_init_op())
                scaffold = tf1.train.Scaffold(local_init_op=start, copy_from_scaffold=scaffold)
            hooks, done = [*hooks, *(spec.evaluation_hooks or []), final], 0
            with self._session(scaffold, checkpoint, hooks) as session:
                while not session.should_stop() and (steps is None or done < steps):
                    session.run(update)
                    done += 1
            results, summary = final.final_ops_values, tf1.Summary()
            for key, value in results.items():
                if key != "global_step" and isinstance(value, np.floating | np.integer):
                    summary.value.add(tag=key, simple_value=value)
            writer = tf1.summary.FileWriterCache.get(self.eval_dir(name))
            writer.add_summary(summary, results["global_step"])
            writer.flush()
        tf1.logging.info("Evaluation: %s", results)
        return results

    def predict(
        self,
        input_fn,
        predict_keys=None,
        hooks=None,
        checkpoint_path=None,
        yield_single_examples=True,
    ):
        checkpoint = checkpoint_path or self.latest_checkpoint()
        with self._graph():
            spec, hooks = self._build(input_fn, ModeKeys.PREDICT, hooks, checkpoint)
            wanted = spec.predictions
            if predict_keys:
                wanted = {key: value for key, value in wanted.items() if key in predict_keys}
            hooks += spec.prediction_hooks or []
            session = self._session(spec.scaffold, checkpoint, hooks)
        # The graph is left first, so that it is not the default of the code that reads these.
        with session:
            while not session.should_stop():
                batch = session.run(wanted)
                if not yield_single_examples:
                    yield batch
                elif isinstance(batch, dict):
                    for row in zip(*batch.values(), strict=True):
                        yield dict(zip(batch, row, strict=True))
                else:
                    yield from batch

    def export_saved_model(
        self,
        export_dir_base,
        serving_input_receiver_fn,
        assets_extra=None,
        as_text=False,
        checkpoint_path=None,
    ):
        """Write a SavedModel into a new folder, named for the time. Gives its path as bytes."""
        checkpoint = checkpoint_path or self.latest_checkpoint()
        if not checkpoint and not self._warm_start:
            raise ValueError(f"there is no trained model in {self.model_dir}")
        if not checkpoint:
            start = self._warm_start.ckpt_to_initialize_from
            checkpoint = tf.train.latest_checkpoint(start) if tf.io.gfile.isdir(start) else start
        base, stamp = os.fsdecode(export_dir_base), int(time.time())
        while tf.io.gfile.exists(os.path.join(base, str(stamp))):
            stamp += 1
        draft = os.path.join(base, f"temp-{stamp}")
        with self._graph(), tf1.Session(config=self.config.session_config) as session:
            receiver = serving_input_receiver_fn()
            spec = self._spec(receiver.features, None, ModeKeys.PREDICT, self._params_for(None))
            scaffold = spec.scaffold or tf1.train.Scaffold()
            saver, start = scaffold.saver or tf1.train.Saver(sharded=True), scaffold.local_init_op
            saver.restore(session, checkpoint)
            builder = tf1.saved_model.Builder(draft)
            builder.add_meta_graph_and_variables(
                session,
                ["serve"],
                serving_signatures(spec, receiver),
                tf1.get_collection(tf1.GraphKeys.ASSET_FILEPATHS),
                main_op=scaffold.default_local_init_op() if start is None else start,
                strip_default_attrs=True,
                saver=saver,
            )
            builder.save(as_text)
        for name, source in (assets_extra or {}).items():
            target = os.path.join(draft, "assets.extra", name)
            tf.io.gfile.makedirs(os.path.dirname(target))
            tf.io.gfile.copy(source, target)
        tf.io.gfile.rename(draft, folder := os.path.join(base, str(stamp)))
        return os.fsencode(folder)

    def export_savedmodel(self, *args, strip_default_attrs=False, **kwargs):
        return self.export_saved_model(*args, **kwargs)
