"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


class UpdatesOptimizer(keras.optimizers.Optimizer):
    """Runs a subclass whose `get_updates` lists pairs of a variable and its next value.

    That method used to run once, to make a graph. Here it runs for each step, and gets back the
    variables that it made the first time.
    """

    def __init__(self, clipnorm=0.0, clipvalue=0.0, **kwargs):
        super().__init__(learning_rate=0.0, **kwargs)
        # These bypass attribute tracking, which would wrap and copy them.
        clipping = {"clipnorm": clipnorm, "clipvalue": clipvalue}
        self.__dict__.update(_clipping=clipping, _slots=[], updates=[], weights=[])

    def __setattr__(self, name, value):
        if name in ("updates", "weights"):
            self.__dict__[name] = value
        elif name == "iterations":
            self.__dict__["_own_iterations"] = self._tracked(value, name)
        else:
            super().__setattr__("learning_rate" if name == "lr" else name, value)

    @property
    def iterations(self):
        return vars(self).get("_own_iterations", super().iterations)

    @property
    def lr(self):
        return self.learning_rate

    def _tracked(self, value, name, dtype=None):
        start = tf.convert_to_tensor(value, dtype)
        variable = self.add_variable(start.shape, dtype=start.dtype.name, name=name)
        variable.assign(start)
        return variable.value

    def get_weights(self):
        with tf.init_scope():
            return [weight.numpy() for weight in vars(self)["weights"]]

    def set_weights(self, weights):
        for weight, value in zip(vars(self)["weights"], weights, strict=True):
            weight.assign(value)

    def get_updates(self, loss, params):
        raise NotImplementedError

    def get_gradients(self, loss, params):
        """In place of a loss, `get_updates` is handed the gradients."""
        gradients = [tf.convert_to_tensor(loss[param.ref()]) for param in params]
        if norm := self._clipping["clipnorm"]:
            gradients, _ = tf.clip_by_global_norm(gradients, norm)
        if limit := self._clipping["clipvalue"]:
            gradients = [tf.clip_by_value(gradient, -limit, limit) for gradient in gradients]
        return gradients

    def _next_values(self, gradients, variables, slots):
        params = [v.value if isinstance(v, keras.Variable) else v for v in variables]
        by_param = {p.ref(): gradient for p, gradient in zip(params, gradients, strict=True)}
        self.__dict__.update(weights=[])  # As it was when the method ran for the only time.
        with tf.variable_creator_scope(slots):
            updates = list(self.get_updates(by_param, params))
        self.__dict__.update(updates=[])
        return updates

    def build(self, variables):
        super().build(variables)

        def new_slot(create, **options):
            # Keras's own variable is made through this scope too, and must not come back here.
            with tf.variable_creator_scope(lambda _, **own: create(**own)):
                slot = self._tracked(options["initial_value"], "slot", options.get("dtype"))
            self._slots.append(slot)
            return slot

        with tf.init_scope():
            self._next_values([tf.zeros_like(v) for v in variables], variables, new_slot)

    def _apply_weight_decay(self, variables):
        pass  # That was the subclass's job, whatever it calls its attributes.

    def _backend_update_step(self, gradients, variables, learning_rate):
        slots = iter(self._slots)
        updates = self._next_values(gradients, variables, lambda _, **options: next(slots))
        # A next value may be another variable, so all are read before any is written.
        values = [tf.convert_to_tensor(value, variable.dtype) for variable, value in updates]
        for (variable, _), value in zip(updates, values, strict=True):
            variable.assign(value)

    def get_config(self):
        return {name: limit for name, limit in self._clipping.items() if limit}
