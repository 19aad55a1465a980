"""The methods of models, layers and weights, each on the three kinds of model."""

from survey.generating import table
from survey.probe import Probe

BISECTED = True
ON_OLDER = r"^(Input|layers|Model)"
MODELS = {
    "Sequential": """
model = keras.Sequential([
    keras.layers.Dense(3, input_shape=(4,), name="first", kernel_regularizer="l2"),
    keras.layers.BatchNormalization(name="norm"),
    keras.layers.Dense(2, name="last"),
])
""",
    "Model": """
inputs = keras.Input((4,), name="x")
hidden = keras.layers.Dense(3, name="first", kernel_regularizer="l2")(inputs)
hidden = keras.layers.BatchNormalization(name="norm")(hidden)
model = keras.Model(inputs, keras.layers.Dense(2, name="last")(hidden))
""",
}
LAYER = "layer = keras.layers.Dense(3, name='first')\nlayer(keras.Input((4,)))\nfill(layer)\n"
ON_MODELS = table("""
    count_params: model.count_params()
    get_layer: model.get_layer("norm").name | model.get_layer(index=1).name | model.get_layer(index=-1).name | model.get_layer(None, 0).name
    layers: [layer.name for layer in model.layers]
    get_weights: model.get_weights()
    set_weights: model.set_weights([w.tolist() for w in model.get_weights()]) | model.set_weights([w.astype("float64") for w in model.get_weights()]) | model.set_weights(tuple(model.get_weights())) | model.set_weights(np.array(model.get_weights(), object)) | model.set_weights(model.weights)
    weights: model.weights | model.variables | model.trainable_variables | model.non_trainable_variables
    losses: model.losses
    input_shape: model.input_shape
    output_shape: model.output_shape
    inputs: [x.shape for x in model.inputs] | model.inputs[0].dtype
    input_names: len(model.input_names)
    output_names: model.output_names
    stateful: model.stateful
    name: model.name.split("_")[0]
    compute_output_shape: model.compute_output_shape((5, 4)) | model.compute_output_shape([5, 4]) | model.compute_output_shape(tf.TensorShape([5, 4]))
    build: model.build((None, 4)) | model.build([None, 4]) | model.build()
    summary: model.summary() | model.summary(print_fn=lambda line: None) | model.summary(80) | model.summary(positions=[30, 60, 80, 100]) | model.summary(print_fn=[].append)
    get_config: len(model.get_config()["layers"]) | model.get_config()["layers"][0]["class_name"] | keras.KIND.from_config(model.get_config()).count_params()
    to_json: keras.models.model_from_json(model.to_json()).count_params()
    clone_model: keras.models.clone_model(model).count_params() | keras.models.clone_model(model, keras.Input((4,))).count_params() | keras.models.clone_model(model, [keras.Input((4,))]).count_params()
    __call__: model(tf.constant(wave(2, 4))) | model([tf.constant(wave(2, 4))]) | model(wave(2, 4)) | model(tf.constant(wave(2, 4)), False) | model(inputs=tf.constant(wave(2, 4))) | model(tf.constant(wave(2, 1, 4))) | model(tf.constant(wave(2, 4, 1))) | model({"x": tf.constant(wave(2, 4))}) | model.call(tf.constant(wave(2, 4))) | model(indices(3, 2, 4))
    predict_on_batch: model.predict_on_batch(wave(2, 4)) | model.predict_on_batch([wave(2, 4)])
    metrics_names: model.metrics_names
    optimizer: model.optimizer is None
""")  # noqa: E501
ON_LAYERS = table("""
    __call__: layer(inputs=tf.constant(wave(2, 4))) | layer(tf.constant(wave(2, 4)), training=True) | layer(tf.sparse.from_dense(wave(2, 4)))
    add_weight: layer.add_weight(name="w", shape=(2,), dtype="int32") | layer.add_weight(name="w", shape=(2,), dtype=tf.bool) | layer.add_weight(name="w").shape | layer.add_weight(name="w", shape=[2], initializer=tf.ones_initializer()) | layer.add_weight(name="w", shape=(2,), initializer=lambda shape, dtype=None: tf.ones(shape)) | layer.add_weight(name="w", shape=(2,), initializer=lambda shape: tf.ones(shape)) | layer.add_weight(name="w", shape=(2,), initializer=tf.constant_initializer([1, 2])) | layer.add_weight(name="w", shape=tf.TensorShape([2]), initializer="ones") | layer.add_weight(name="w", shape=(2.0,), initializer="ones") | layer.add_weight(name="w", shape=(2,), initializer="ones", aggregation=tf.VariableAggregation.MEAN) | layer.add_weight(name="w", shape=(), initializer=keras.initializers.Constant([2.0])) | layer.add_weight(name="w", shape=(2,), initializer=lambda shape, dtype=None: np.ones(shape))
    add_variable: layer.add_variable(name="w", shape=(2,), initializer="ones") | layer.add_variable("w", (2,), initializer="ones") | layer.add_variable(name="w", shape=(2,)).shape
    dtype: layer.dtype
    count_params: layer.count_params()
    compute_mask: layer.compute_mask(tf.ones((2, 4))) | layer.compute_mask(tf.ones((2, 4)), mask=None)
    build: layer.build((None, 4)) | layer.build(tf.TensorShape([None, 4])) | (layer.build((None, 4)), len(layer.weights))
    kernel: layer.kernel.shape.as_list() | layer.kernel.dtype.name | layer.kernel.dtype == tf.float32 | layer.kernel[0] | layer.kernel * 2 | layer.kernel.numpy() | layer.kernel.value() | layer.kernel.read_value() | layer.kernel.get_shape() | layer.kernel.trainable | layer.kernel.assign(layer.kernel * 2) | layer.kernel.assign_add(tf.ones((4, 3))) | layer.kernel[0].assign([1.0, 2.0, 3.0]) | layer.kernel.ref() is None | layer.kernel.assign(tf.ones((4, 3))).numpy() | layer.bias.scatter_nd_update([[0]], [1.0]) | float(layer.bias[0]) | list(layer.bias) | layer.kernel.assign(np.ones((4, 3)).tolist())
""")  # noqa: E501
INPUTS = table("""
    Input: (4,) | [4] | () | shape=tf.TensorShape([4]) | (np.int64(4),) | (4.0,) | (None, 4), 2 | batch_shape=(2, 4) | (4,), dtype=tf.int32 | (4,), dtype=np.uint8 | (4,), dtype=float | (4,), dtype=int | (4,), dtype=str | (4,), dtype=bool | (4,), dtype="int" | (4,), dtype="float" | (4,), dtype="double" | (4,), sparse=True | (None,), ragged=True | np.array([4, 2]) | (-1, 4) | (4,), name="a:0" | (4,), name="a b" | shape=None, batch_shape=(None, 4) | type_spec=tf.TensorSpec((None, 4))
""")  # noqa: E501


def probes(release):
    for kind, made in MODELS.items():
        for member, looks in ON_MODELS.items():
            for look in looks:
                filled = "for layer in model.layers:\n    fill(layer)"  # `weights` had two orders.
                body = f'{made}{filled}\nsee("value", {look.replace("KIND", kind)})'
                yield Probe(f"{kind}.{member}", look.replace("KIND", kind), body)
    for member, looks in ON_LAYERS.items():
        for look in looks:
            made = "layer = keras.layers.Dense(3)\n" if member.startswith("add_") else LAYER
            yield Probe(f"layers.Layer.{member}", look, f'{made}see("value", {look})')
    for given in INPUTS["Input"]:
        body = f'x = keras.Input({given})\nsee("shape", x.shape)\nsee("type", tf.as_dtype(x.dtype))'
        yield Probe("Input", f"({given})", body)
