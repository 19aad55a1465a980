"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import inspect
import numbers

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


class OptimizerV2(keras.optimizers.Optimizer):
    """Runs a subclass written with hyperparameters, slots and `_resource_apply_dense`."""

    _use_locking = True

    def __init__(self, name, lr=None, decay=0.0, **kwargs):
        # The subclass picks the rate, from `lr` if it wishes, and passes it to `_set_hyper`.
        super().__init__(learning_rate=0.0, name=name, **kwargs)
        # These bypass attribute tracking, which would wrap and copy them.
        self.__dict__.update(_hyper={}, _slots={}, _apply_state={})
        self._name, self._initial_decay = name, decay

    def __getattr__(self, name):
        if name == "lr":
            return self.learning_rate
        if name in vars(self).get("_hyper", ()):
            return self._get_hyper(name)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name, value):
        if name == "lr":
            self.learning_rate = value
        elif name in vars(self).get("_hyper", ()):
            self._set_hyper(name, value)
        else:
            super().__setattr__(name, value)

    def _set_hyper(self, name, value):
        if name == "learning_rate":
            self.learning_rate = value
        elif not isinstance(value, numbers.Real):
            self._hyper[name] = value
        elif isinstance(self._hyper.get(name), tf.Variable):
            self._hyper[name].assign(value)
        else:
            self._hyper[name] = self.add_weight(name, (), initializer=float(value))
        if name in self._hyper:
            self.__dict__.pop(name, None)  # Today's base class has a `weight_decay` of its own.

    def _stored_hyper(self, name):
        value = self._learning_rate if name == "learning_rate" else self._hyper[name]
        is_schedule = isinstance(value, keras.optimizers.schedules.LearningRateSchedule)
        return (value() if callable(value) and not is_schedule else value), is_schedule

    def _get_hyper(self, name, dtype=None):
        value, is_schedule = self._stored_hyper(name)
        return value if is_schedule or dtype is None else tf.cast(value, dtype)

    def _serialize_hyperparameter(self, name):
        value, is_schedule = self._stored_hyper(name)
        if is_schedule:
            return keras.optimizers.schedules.serialize(value)
        return value.numpy().tolist() if hasattr(value, "numpy") else value

    def _decayed_lr(self, dtype):
        rate = tf.cast(self.learning_rate, dtype)
        if self._initial_decay > 0:
            rate /= 1 + self._get_hyper("decay", dtype) * tf.cast(self.iterations, dtype)
        return rate

    def add_weight(self, name, shape, dtype=None, initializer="zeros", **_placement):
        def fill(shape, dtype):
            return tf.broadcast_to(tf.cast(initializer, dtype), shape)

        is_value = not (isinstance(initializer, str) or callable(initializer))
        dtype = tf.as_dtype(dtype or "float32").name
        return self.add_variable(
            tuple(shape), fill if is_value else initializer, dtype, name=name
        ).value

    def add_slot(self, var, slot_name, initializer="zeros", shape=None):
        key = self._var_key(var), slot_name
        if key not in self._slots:
            shape = var.shape if shape is None else shape
            self._slots[key] = self.add_weight(slot_name, shape, var.dtype, initializer)
        return self._slots[key]

    def get_slot(self, var, slot_name):
        return self._slots[self._var_key(var), slot_name]

    def get_slot_names(self):
        return list(dict.fromkeys(name for _, name in self._slots))

    def _create_slots(self, var_list):
        pass

    def build(self, variables):
        super().build(variables)
        with tf.init_scope():
            self._create_slots([v.value if isinstance(v, keras.Variable) else v for v in variables])

    def _prepare(self, var_list):
        state = {(var.device, var.dtype.base_dtype): {} for var in var_list}
        for device, dtype in state:
            self._prepare_local(device, dtype, state)
        return state

    def _prepare_local(self, var_device, var_dtype, apply_state):
        apply_state[var_device, var_dtype]["lr_t"] = self._decayed_lr(var_dtype)

    def _fallback_apply_state(self, var_device, var_dtype):
        state = {(var_device, var_dtype): {}}
        self._prepare_local(var_device, var_dtype, state)
        return state[var_device, var_dtype]

    def apply_gradients(self, grads_and_vars, name=None):
        return super().apply_gradients(grads_and_vars)

    def _apply_weight_decay(self, variables):
        pass  # That was the subclass's job, whatever it calls its attributes.

    def _backend_update_step(self, gradients, variables, learning_rate):
        plain = [v.value if isinstance(v, keras.Variable) else v for v in variables]
        self._apply_state.update(self._prepare(plain) or {})
        super()._backend_update_step(gradients, variables, learning_rate)
        self._apply_state.clear()

    def update_step(self, gradient, variable, learning_rate):
        is_sparse = isinstance(gradient, tf.IndexedSlices)
        hook = self._resource_apply_sparse if is_sparse else self._resource_apply_dense
        wants_state = "apply_state" in inspect.signature(hook).parameters
        state = {"apply_state": self._apply_state} if wants_state else {}
        if is_sparse:
            values, indices = gradient.values, gradient.indices
            self._resource_apply_sparse_duplicate_indices(values, variable, indices, **state)
        else:
            hook(gradient, variable, **state)

    def _resource_apply_dense(self, grad, var, apply_state=None):
        raise NotImplementedError(f"{type(self).__name__} cannot apply dense gradients")

    def _resource_apply_sparse(self, grad, var, indices, apply_state=None):
        raise NotImplementedError(f"{type(self).__name__} cannot apply sparse gradients")

    def _resource_apply_sparse_duplicate_indices(self, grad, var, indices, **state):
        unique, places = tf.unique(indices)
        summed = tf.math.unsorted_segment_sum(grad, places, tf.shape(unique)[0])
        return self._resource_apply_sparse(summed, var, unique, **state)

    def _resource_scatter_add(self, var, indices, updates):
        return tf.identity(var.scatter_add(tf.IndexedSlices(updates, indices)))

    def _resource_scatter_update(self, var, indices, updates):
        return tf.identity(var.scatter_update(tf.IndexedSlices(updates, indices)))

    def get_config(self):
        clipping = {
            name: getattr(self, name) for name in ("clipnorm", "clipvalue", "global_clipnorm")
        }
        return {"name": self.name, **{k: v for k, v in clipping.items() if v is not None}}

    @classmethod
    def from_config(cls, config, custom_objects=None):
        config = {"learning_rate" if key == "lr" else key: value for key, value in config.items()}
        return super().from_config(config, custom_objects)
