"""The optimizers of `contrib.opt` that shrink each weight before they step."""

# mypy: allow-untyped-defs, allow-untyped-calls

import tensorflow as tf
import tensorflow.compat.v1 as tf1


class DecoupledWeightDecay(tf1.train.Optimizer):
    def __init__(self, weight_decay, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self._weight_decay, self._decayed = weight_decay, None

    def minimize(self, *args, decay_var_list=None, **kwargs):
        return super().minimize(*args, **kwargs)  # contrib lost the list on the way, too.

    def apply_gradients(self, grads_and_vars, global_step=None, name=None, decay_var_list=None):
        self._decayed = decay_var_list and set(map(id, decay_var_list))
        return super().apply_gradients(grads_and_vars, global_step, name)

    def _after_decay(self, var, rows=None):
        if self._decayed and id(var) not in self._decayed:
            return tf.control_dependencies([])
        if rows is None:
            return tf.control_dependencies([var.assign_sub(self._weight_decay * var)])
        loss = self._weight_decay * tf.gather(var, rows)
        return tf.control_dependencies([tf1.scatter_sub(var, rows, loss)])

    def _apply_dense(self, grad, var):
        with self._after_decay(var):
            return super()._apply_dense(grad, var)

    def _resource_apply_dense(self, grad, var):
        with self._after_decay(var):
            return super()._resource_apply_dense(grad, var)

    def _apply_sparse(self, grad, var):
        with self._after_decay(var, grad.indices):
            return super()._apply_sparse(grad, var)

    def _resource_apply_sparse(self, grad, var, indices):
        with self._after_decay(var, indices):
            return super()._resource_apply_sparse(grad, var, indices)


def extend_with_decoupled_weight_decay(base_optimizer):
    return type("OptimizerWithDecoupledWeightDecay", (DecoupledWeightDecay, base_optimizer), {})


class AdamWOptimizer(DecoupledWeightDecay, tf1.train.AdamOptimizer):
    def __init__(
        self,
        weight_decay,
        learning_rate=0.001,
        beta1=0.9,
        beta2=0.999,
        epsilon=1e-8,
        use_locking=False,
        name="AdamW",
    ):
        super().__init__(weight_decay, learning_rate, beta1, beta2, epsilon, use_locking, name)


class MomentumWOptimizer(DecoupledWeightDecay, tf1.train.MomentumOptimizer):
    def __init__(
        self,
        weight_decay,
        learning_rate,
        momentum,
        use_locking=False,
        name="MomentumW",
        use_nesterov=False,
    ):
        super().__init__(weight_decay, learning_rate, momentum, use_locking, name, use_nesterov)
