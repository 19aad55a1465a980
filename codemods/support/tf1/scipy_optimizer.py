"""`contrib.opt.ScipyOptimizerInterface`."""

# mypy: allow-untyped-defs, allow-untyped-calls

import numpy as np
import tensorflow as tf
import tensorflow.compat.v1 as tf1


class ScipyOptimizerInterface:
    """Minimizes a loss with SciPy, which sees all the variables as one vector."""

    def __init__(
        self,
        loss,
        var_list=None,
        equalities=None,
        inequalities=None,
        var_to_bounds=None,
        **optimizer_kwargs,
    ):
        self._vars = tf1.trainable_variables() if var_list is None else list(var_list)
        self._shapes = [variable.shape.as_list() for variable in self._vars]
        self._loss, self._gradient = loss, self._gradient_of(loss)
        kinds = ("eq", equalities or []), ("ineq", inequalities or [])
        self._constraints = [(kind, c, self._gradient_of(c)) for kind, each in kinds for c in each]
        self._bounds, self.optimizer_kwargs = var_to_bounds, optimizer_kwargs

    def _gradient_of(self, value):
        gradients = tf.gradients(value, self._vars, unconnected_gradients="zero")
        return tf.concat([tf.reshape(gradient, [-1]) for gradient in gradients], 0)

    def _unpacked(self, vector):
        ends = np.cumsum([np.prod(shape, dtype=int) for shape in self._shapes])
        return map(np.reshape, np.split(vector, ends[:-1]), self._shapes)

    def _packed_bounds(self):
        pairs: list[tuple[float, float]] = []
        for variable, shape in zip(self._vars, self._shapes, strict=True):
            ends = self._bounds.get(variable, (-np.inf, np.inf))
            pairs += zip(*(np.broadcast_to(end, shape).flat for end in ends), strict=True)
        return pairs

    def minimize(
        self, session=None, feed_dict=None, fetches=None, step_callback=None, loss_callback=None
    ):
        from scipy import optimize  # type: ignore[import-untyped]

        session = session or tf1.get_default_session()

        def run(tensors, vector):
            trial = dict(zip(self._vars, self._unpacked(vector), strict=True))
            return session.run(tensors, trial | (feed_dict or {}))

        def loss_and_gradient(vector):
            loss, gradient, fetched = run([self._loss, self._gradient, fetches or []], vector)
            if loss_callback:
                loss_callback(*fetched)
            return loss, gradient.astype(np.float64)

        def function_for(tensor):
            return lambda vector: run(tensor, vector).astype(np.float64)

        result = optimize.minimize(
            loss_and_gradient,
            np.concatenate([np.ravel(v) for v in session.run(self._vars)], dtype=np.float64),
            jac=True,
            callback=step_callback,
            bounds=None if self._bounds is None else self._packed_bounds(),
            constraints=[
                {"type": kind, "fun": function_for(value), "jac": function_for(gradient)}
                for kind, value, gradient in self._constraints
            ],
            **{"method": "L-BFGS-B", **self.optimizer_kwargs},
        )
        for variable, value in zip(self._vars, self._unpacked(result.x), strict=True):
            session.run(variable.initializer, {variable.initializer.inputs[1]: value})
