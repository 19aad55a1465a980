"""The forms that `compile` takes its options in, by what training then does and logs."""

from textwrap import dedent

from survey.probe import Probe

BISECTED = True

ONE = """
    x, y, weights = wave(7, 2), (wave(7, 1, phase=1) > 0).astype("float32"), np.linspace(0.5, 2, 7)
    given = keras.Input((2,))
    last = keras.layers.Dense(1, activation="sigmoid", kernel_initializer="ones", name="p")
    model = keras.Model(given, last(given))
    def largest(y_true, y_pred):
        return tf.reduce_max(y_pred - y_true)
    def each(y_true, y_pred):
        return tf.square(y_pred - y_true)[:, 0]
"""
TWO = """
    x, weights = wave(7, 2), [np.linspace(0.5, 2, 7)] * 2
    y = [wave(7, 1, phase=1), wave(7, 1, phase=2)]
    given = keras.Input((2,))
    q = keras.layers.Dense(1, kernel_initializer="ones", name="q")(given)
    p = keras.layers.Dense(1, kernel_initializer="zeros", name="p")(given)
    model = keras.Model(given, [q, p])
"""
FOR_ONE = """
loss=["mse"]
loss={"p": "mse"}
loss=largest
loss=each
loss="mse", loss_weights=[2.0]
loss="mse", loss_weights={"p": 2.0}
loss="mse", metrics=[largest]
loss="mse", metrics=[each]
loss="mse", metrics=[["mae"]]
loss="mse", metrics={"p": "mae"}
loss="mse", metrics=("mae",)
loss="mse", metrics=["mae", "mae"]
loss="mse", weighted_metrics=["mae"]
loss="mse", weighted_metrics=[each]
loss="mse", metrics=["mae"], weighted_metrics=["mae"]
loss="mse", metrics=[keras.losses.MeanAbsoluteError()]
loss="mse", metrics=[keras.metrics.AUC(), keras.metrics.Recall()]
loss=keras.losses.MeanSquaredError(reduction="sum")
loss=keras.losses.MeanSquaredError(reduction="none")
"""
FOR_TWO = """
loss="mse"
loss=("mse", "mae")
loss={"p": "mse", "q": "mae"}
loss="mse", loss_weights=[2, 0.5]
loss="mse", loss_weights=[1.0, 0.0]
loss="mse", loss_weights=np.array([2, 0.5])
loss="mse", loss_weights=[keras.backend.variable(2.0), 1.0]
loss=["mse", "mae"], loss_weights={"p": 3.0}
loss={"p": "mse", "q": "mae"}, loss_weights=[2, 0.5]
loss=["mse", None]
loss="mse", metrics=["mae"]
loss="mse", metrics=["mae", "mse"]
loss="mse", metrics={"p": "mae"}
loss="mse", metrics=[["mae"], []]
"""
RUN = """
    model.compile(keras.optimizers.SGD(0.1), {options})
    fitted = model.fit(x, y, batch_size=3, shuffle=False, verbose=0{more})
    see("logged", sorted(float(values[0]) for values in fitted.history.values()))
    see("evaluated", np.ravel(model.evaluate(x, y, batch_size=3, verbose=0{more})).tolist())
    see("trained", [w.tolist() for w in model.get_weights()])
"""


def probes(release):
    for model, forms in (ONE, FOR_ONE), (TWO, FOR_TWO):
        outputs = "one output" if model is ONE else "two outputs"
        for options in forms.strip().splitlines():
            has_weights = any(word in options for word in ("weighted", "largest", "reduction"))
            for more in ("", ", sample_weight=weights")[: 1 + has_weights]:
                body = dedent(model + RUN.format(options=options, more=more))
                yield Probe("Model.compile", f"{outputs}, {options}{more}", body)
