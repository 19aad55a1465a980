"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import copy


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
