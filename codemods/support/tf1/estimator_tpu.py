"""`TPUEstimator` with `use_tpu=False`, as the BERT family runs on a CPU or a GPU."""

# mypy: allow-untyped-defs, allow-untyped-calls

import collections

import tensorflow.compat.v1 as tf1

from codemods.support.tf1.contrib_training import ModeKeys
from codemods.support.tf1.estimators import Estimator, EstimatorSpec, RunConfig


class InputPipelineConfig:
    PER_SHARD_V1, PER_HOST_V1, PER_HOST_V2, BROADCAST, SLICED = range(1, 6)


class TPUConfig(
    collections.namedtuple(
        "TPUConfig",
        "iterations_per_loop num_shards num_cores_per_replica per_host_input_for_training"
        " tpu_job_name initial_infeed_sleep_secs input_partition_dims"
        " eval_training_input_configuration experimental_host_call_every_n_steps",
        defaults=[2, None, None, True, None, None, None, 2, 1],
    )
):
    """Only a TPU would heed these."""


class TPURunConfig(RunConfig):
    def __init__(
        self, tpu_config=None, evaluation_master=None, master=None, cluster=None, **kwargs
    ):
        super().__init__(**kwargs)
        self.tpu_config, self.cluster = tpu_config or TPUConfig(), cluster
        self.master, self.evaluation_master = master or "", evaluation_master or ""


class TPUEstimatorSpec(
    collections.namedtuple(
        "TPUEstimatorSpec",
        "mode predictions loss train_op eval_metrics export_outputs scaffold_fn host_call"
        " training_hooks evaluation_hooks prediction_hooks",
        defaults=[None, None, None, None, None, None, None, None, None, None],
    )
):
    """`eval_metrics` and `host_call` are each a function and its arguments."""

    def as_estimator_spec(self):
        def called(function, tensors):
            return function(**tensors) if isinstance(tensors, dict) else function(*tensors)

        hooks = [HostCallHook(called(*self.host_call))] if self.host_call else []
        return EstimatorSpec(
            *self[:4],
            eval_metric_ops=called(*self.eval_metrics) if self.eval_metrics else None,
            export_outputs=self.export_outputs,
            scaffold=self.scaffold_fn() if self.scaffold_fn else None,
            training_hooks=[*(self.training_hooks or []), *hooks],
            evaluation_hooks=[*(self.evaluation_hooks or []), *hooks],
            prediction_hooks=[*(self.prediction_hooks or []), *hooks],
        )


class HostCallHook(tf1.train.SessionRunHook):
    """Runs these ops with each step, and opens the summary writers that they may use."""

    def __init__(self, ops):
        self.ops, self.openings = ops, tf1.get_collection("_SUMMARY_WRITER_V2")

    def after_create_session(self, session, coord):
        session.run(self.openings)

    def before_run(self, run_context):
        return tf1.train.SessionRunArgs(self.ops)


class TPUEstimator(Estimator):
    """Each mode's batch size reaches the input and model functions as `params["batch_size"]`."""

    def __init__(
        self,
        model_fn=None,
        model_dir=None,
        config=None,
        params=None,
        use_tpu=True,
        train_batch_size=None,
        eval_batch_size=None,
        predict_batch_size=None,
        batch_axis=None,
        eval_on_tpu=True,
        export_to_tpu=True,
        export_to_cpu=True,
        warm_start_from=None,
    ):
        if use_tpu or (config and config.master):
            raise NotImplementedError("this TPUEstimator runs only off a TPU: pass use_tpu=False")
        super().__init__(model_fn, model_dir, config, params, warm_start_from)
        self._batch_sizes = {
            ModeKeys.TRAIN: train_batch_size,
            ModeKeys.EVAL: eval_batch_size,
            ModeKeys.PREDICT: predict_batch_size,
        }

    def _params_for(self, mode):
        params, size = self.params, self._batch_sizes.get(mode)
        for key, value in {"use_tpu": False, "batch_size": size}.items():
            if value is None:
                continue
            if not hasattr(params, "add_hparam"):
                params[key] = value
            else:
                (params.set_hparam if key in params else params.add_hparam)(key, value)
        return params

    def _spec(self, features, labels, mode, params):
        spec = super()._spec(features, labels, mode, params)
        return spec.as_estimator_spec() if isinstance(spec, TPUEstimatorSpec) else spec
