"""What no signature shows: objects inside each other, and the project's own subclasses.

These come from reading the two sources side by side.
"""

from survey.generating import table
from survey.probe import Probe

OWN = {
    "Cell(": """
class Cell(keras.layers.Layer):
    def __init__(self, size, **kwargs):
        super().__init__(**kwargs)
        self.state_size = size
    def call(self, inputs, states):
        output = inputs[:, :3] + states[0]
        return output, [output]
    def get_config(self):
        return {"size": self.state_size}
""",
    "Plain(": """
class Plain(keras.layers.SimpleRNN):
    def __init__(self, size, **kwargs):
        super().__init__(size, **kwargs)
""",
    "Penalty(": """
class Penalty(keras.layers.Layer):
    def call(self, inputs):
        self.add_loss(tf.reduce_mean(inputs**2))
        return inputs
    def compute_output_shape(self, shape):
        return shape
""",
    "double": "def double(x):\n    return x * 2\n",
}
ON_SEQUENCES = table("""
    layers.Bidirectional: keras.layers.Bidirectional(keras.layers.SimpleRNN(3, activation=double))(x) | keras.layers.Bidirectional(keras.layers.SimpleRNN(3, activation=lambda v: v * 2))(x) | keras.layers.Bidirectional(keras.layers.SimpleRNN(3, activation=tf.nn.relu))(x) | keras.layers.Bidirectional(keras.layers.SimpleRNN(3, activation=keras.backend.relu))(x) | keras.layers.Bidirectional(keras.layers.RNN(Cell(3)))(x) | keras.layers.Bidirectional(keras.layers.RNN(keras.layers.SimpleRNNCell(3)))(x) | keras.layers.Bidirectional(Plain(3))(x) | keras.layers.Bidirectional(keras.layers.SimpleRNN(3, kernel_regularizer="l2"))(x) | keras.layers.Bidirectional(keras.layers.SimpleRNN(3), trainable=False)(x) | keras.layers.Bidirectional(keras.layers.SimpleRNN(4))(x, initial_state=[x[:, 0], x[:, 1]]) | keras.layers.Bidirectional(keras.layers.SimpleRNN(3, kernel_initializer=tf.ones_initializer()))(x)
    layers.TimeDistributed: keras.layers.TimeDistributed(Penalty())(x) | keras.layers.TimeDistributed(keras.layers.Lambda(lambda v: v - tf.reduce_mean(v)))(x) | keras.layers.TimeDistributed(keras.Sequential([keras.layers.BatchNormalization()]))(x) | keras.layers.TimeDistributed(keras.layers.Add())([x, x]) | keras.layers.TimeDistributed(keras.layers.Dense(3, kernel_regularizer="l2"))(x) | keras.layers.TimeDistributed(keras.layers.Lambda(lambda v: [v, v * 2]))(x) | keras.layers.TimeDistributed(keras.layers.Reshape((2, 2)))(x) | keras.layers.TimeDistributed(keras.layers.LayerNormalization())(x) | keras.layers.TimeDistributed(keras.layers.PReLU())(x) | keras.layers.TimeDistributed(keras.Sequential([keras.layers.Dense(3, activity_regularizer="l2")]))(x)
    layers.RNN: keras.layers.RNN(Cell(3))(x) | keras.layers.RNN(Cell((3,)))(x) | keras.layers.RNN(Cell(tf.TensorShape([3])))(x) | keras.layers.RNN(Cell([tf.TensorShape([3])]))(x) | keras.layers.RNN(Cell(np.int64(3)))(x) | keras.layers.RNN(keras.layers.StackedRNNCells([keras.layers.SimpleRNNCell(3)] + [keras.layers.LSTMCell(2)]), return_state=True)(x)[0] | keras.layers.RNN([keras.layers.LSTMCell(3), keras.layers.LSTMCell(2)], return_state=True)(x) | keras.layers.SimpleRNN(4)(x, initial_state=x[:, 0]) | keras.layers.SimpleRNN(3, return_state=True)(x)[1:] + [x] | keras.layers.SimpleRNN(3, return_sequences=True, zero_output_for_mask=True)(keras.layers.Masking()(x)) | keras.layers.SimpleRNN(3, input_dim=4, input_length=5)(x)
    layers.Lambda: keras.layers.Lambda(lambda v, by: v * by, arguments={"by": 2})(x) | keras.layers.Lambda(tf.abs)(x) | keras.layers.Lambda(lambda v: v[0] + v[1], output_shape=(5, 4))([x, x]) | keras.layers.Lambda(lambda v: v[0] * v[1])([x, 2.0]) | keras.layers.Lambda(lambda v: tf.reduce_sum(v, 1), output_shape=lambda s: [s[0], s[2]])(x) | keras.layers.Lambda(lambda v: tf.reduce_sum(v, 1), output_shape=(9,))(x) | keras.layers.Dense(2)(keras.layers.Lambda(lambda v: tf.reduce_sum(v, 1), output_shape=(5, 4))(x)) | keras.layers.Lambda(lambda v: tf.reduce_sum(v, 1), output_shape=4)(x)
    layers.Dense: keras.layers.Dense(3, trainable=0)(x) | keras.layers.Dense(3, trainable=1)(x) | keras.layers.Dense(3, trainable=np.bool_(False))(x) | keras.layers.Dense(3, trainable=None)(x) | keras.layers.Dense(3, use_bias=0)(x) | keras.layers.Dense("3")(x) | keras.layers.Dense(3, name="")(x) | keras.layers.Dense(3, name=1)(x) | keras.layers.Dense(3, activation=keras.layers.PReLU())(x) | keras.layers.Dense(3, activation="Linear")(x) | keras.layers.Dense(3, kernel_regularizer=tf.nn.l2_loss)(x) | keras.layers.Dense(3, kernel_regularizer=keras.regularizers.l2)(x) | keras.layers.Dense(3, kernel_regularizer=lambda w: tf.reduce_sum(w, 0)[0])(x) | keras.layers.Dense(3, kernel_regularizer="L1L2")(x) | keras.layers.Dense(3, kernel_regularizer=lambda w: 0.0)(x) | keras.layers.Dense(3, kernel_initializer=keras.initializers.Ones)(x) | keras.layers.Dense(3, kernel_initializer=keras.initializers.he_normal)(x) | keras.layers.Dense(3, kernel_initializer=None)(x) | keras.layers.Dense(3, bias_initializer=None)(x) | keras.layers.Dense(3, kernel_initializer={"class_name": "VarianceScaling", "config": {"scale": 2.0}})(x) | keras.layers.Dense(3, activity_regularizer=lambda v: tf.reduce_sum(v))(x) | keras.layers.Dense(3, dtype=tf.float32)(x) | keras.layers.Dense(3, dtype=np.float32)(x) | keras.layers.Dense(3, autocast=False)(x) | keras.layers.Dense(3)([x]) | keras.layers.Dense(x.shape[-1])(x) | keras.layers.Dense(tf.constant(3))(x)
    layers.Conv1D: keras.layers.Conv1D(3, [2])(x) | keras.layers.Conv1D(3, 2.0)(x) | keras.layers.Conv1D(3, 2, strides=2.0)(x) | keras.layers.Conv1D(3, np.array([2]))(x) | keras.layers.Conv1D(3, 2, data_format="CHANNELS_LAST")(x) | keras.layers.Conv1D(3, 6)(x) | keras.layers.Conv1D(3, 2)([x]) | keras.layers.Conv1D(3, 2, strides=(1.0,))(x)
    layers.MaxPooling1D: keras.layers.MaxPooling1D(2.0)(x) | keras.layers.MaxPooling1D(6)(x) | keras.layers.MaxPooling1D([2])(x) | keras.layers.MaxPooling1D((2.0,))(x) | keras.layers.MaxPooling1D(2, 0)(x)
    layers.Reshape: keras.layers.Reshape((20.0,))(x) | keras.layers.Reshape(np.array([4, 5]))(x) | keras.layers.Reshape(x.shape[1:])(x) | keras.layers.Reshape((-1, 2))(x)[:, :3] | keras.layers.Reshape((None, 4))(x) | keras.layers.Flatten()([x])
    layers.Concatenate: keras.layers.Concatenate()((x, x)) | keras.layers.concatenate([x, x], 1) | keras.layers.concatenate([x]) | keras.layers.Concatenate()([x, tf.ones((3, 5, 1))]) | keras.layers.Concatenate()(x)
    layers.Add: keras.layers.Add()([x, tf.ones((1, 5, 4))]) | keras.layers.Add()([x, np.ones((1, 5, 4), "float32")]) | keras.layers.Multiply()([x, 2.0]) | keras.layers.dot([x, x], 2, True) | keras.layers.dot([x, x], axes=[1, 1]) | keras.layers.add([x, x[:, :, :1]])
    layers.Attention: keras.layers.Attention()([x, x, x * 2]) | keras.layers.Attention()((x, x)) | keras.layers.Attention()([x, x], mask=[None, x[:, :, 0] > 0]) | keras.layers.Attention()([x, x], mask=[x[:, :, 0] > 0, None]) | keras.layers.Attention()([x[:, 0], x[:, 1]]) | keras.layers.AdditiveAttention()([x[:, 0], x[:, 1]])
    layers.MultiHeadAttention: keras.layers.MultiHeadAttention(2, 3)(x, x, x * 2) | keras.layers.MultiHeadAttention(2, 3)(x, x, attention_mask=tf.linalg.band_part(tf.ones((5, 5)), -1, 0)) | keras.layers.MultiHeadAttention(2, 3)(x, x, attention_mask=x[:, None, None, :, 0] > 0) | keras.layers.MultiHeadAttention(2, 3)(x, x, x, x[:, None, :, 0] > 0) | keras.layers.MultiHeadAttention(2, 3)(x, x, attention_mask=x[:, :, :1] > 0) | keras.layers.MultiHeadAttention(2, 3)(x, x[:, :, :2]) | keras.layers.MultiHeadAttention(2, 3)(x, x, attention_mask=np.tril(np.ones((1, 5, 5))))
    layers.Embedding: keras.layers.Embedding(7, 2)(keras.layers.Lambda(lambda v: v * 3)(x)) | keras.layers.Embedding(7, 2)(keras.layers.Lambda(lambda v: abs(v) * 3)(x)) | keras.layers.Embedding(7, 2, mask_zero=1)(keras.layers.Lambda(lambda v: abs(v[:, 0]) * 3)(x))
    Model: keras.Model(x, keras.layers.Dense(2)(x), trainable=False)(x) | keras.Sequential([keras.layers.Dense(2)], "inner")(x) | keras.Sequential([keras.layers.Dense(2), double])(x) | keras.Sequential((keras.layers.Dense(2),))(x) | keras.Sequential([keras.layers.Dense(2, name="a"), keras.layers.Dense(2, name="b")], name="a")(x) | keras.Sequential([keras.layers.SimpleRNN(2, return_state=True)])(x) | keras.Sequential([keras.layers.InputLayer((5, 4)), keras.layers.Dense(2)])(x) | keras.Sequential([keras.layers.Dense(2, input_shape=(9, 4))])(x) | keras.Sequential([keras.layers.Dense(2, input_shape=(4,))])(x) | keras.Sequential([keras.layers.Dense(2, input_dim=4)])(x) | keras.Sequential([keras.layers.Dense(2, input_shape=[5, 4])])(x) | keras.Sequential([keras.layers.SimpleRNN(2, input_dim=4)])(x) | keras.Sequential([keras.layers.Dense(2, input_dim=4.0)])(x[:, 0]) | keras.Sequential([keras.layers.Bidirectional(keras.layers.SimpleRNN(2, input_shape=(5, 4)))])(x) | keras.Model(x, x)(x)
""")  # noqa: E501
STATEMENTS = table("""
    layers.Bidirectional: keras.Sequential([keras.layers.Bidirectional(keras.layers.SimpleRNN(1, use_bias=False), weights=[np.ones((1, 1))] * 4, input_shape=(2, 1))]).get_weights() | len({w.tobytes() for w in keras.Sequential([keras.layers.Bidirectional(keras.layers.SimpleRNN(3, use_bias=False), input_shape=(2, 4))]).get_weights()})
    layers.MultiHeadAttention: len({w.tobytes() for w in built(keras.layers.MultiHeadAttention(2, 3), 2).get_weights()})
    layers.Embedding: keras.Sequential([keras.layers.Embedding(2, 1, weights=[np.ones((2, 1))], trainable=False, input_length=1)]).trainable_weights
    layers.Dropout: np.allclose(value_of(keras.layers.Dropout(0.5, seed=1)(tf.ones((9, 9)), training=True)), value_of(keras.layers.Dropout(0.5, seed=1)(tf.ones((9, 9)), training=True)))
    losses.get: keras.losses.get("MeanSquaredError")(tf.ones((2, 2)), tf.zeros((2, 2))) | keras.losses.get("mse").__name__ | keras.losses.get("huber_loss")(tf.ones((2, 2)), tf.zeros((2, 2))) | keras.losses.get("logcosh")(tf.ones((2, 2)), tf.zeros((2, 2))) | keras.losses.get("kullback_leibler_divergence")(tf.ones((2, 2)), tf.ones((2, 2)))
    metrics.get: keras.metrics.get("mse")(tf.ones((2, 2)), tf.zeros((2, 2))) | keras.metrics.get("binary_accuracy")(tf.ones((2, 2)), tf.zeros((2, 2))) | keras.metrics.get("categorical_accuracy")(tf.eye(2), tf.eye(2)) | keras.metrics.get("accuracy")(tf.eye(2), tf.eye(2))
    metrics.Mean: keras.metrics.Mean()(2) | keras.metrics.Mean()([1, 2]) | keras.metrics.Mean()([tf.constant(1.0), tf.constant(2.0)]) | keras.metrics.Mean()(np.array([True, False])) | keras.metrics.Mean("loss", tf.float32)(2.0) | keras.metrics.Mean()(2.0, 3) | keras.metrics.Mean("train/loss")(2.0) | keras.metrics.Mean(name="train loss")(2.0) | keras.metrics.Mean()(values=[1.0], sample_weight=[2.0]) | keras.metrics.Mean().result()
    optimizers.get: keras.optimizers.get("Adam").get_config()["beta_1"] | keras.optimizers.get("RMSProp").get_config()["rho"] | keras.optimizers.get({"class_name": "SGD", "config": {"momentum": 0.5}}).get_config()["momentum"] | keras.optimizers.get({"class_name": "sgd", "config": {"lr": 0.5}}).get_config()["learning_rate"]
""")  # noqa: E501
BUILT = """
def built(layer, count):
    layer(*[keras.Input((5, 4))] * count)
    return layer
"""


def probes(release):
    for api, outputs in ON_SEQUENCES.items():
        for output in outputs:
            own = "".join(text for word, text in OWN.items() if word in output)
            body = (
                f"{own}x = keras.Input((5, 4))\n"
                f"model = keras.Model(x, {output})\n"
                'see("", behaviour(model, padded(wave(3, 5, 4)), training=True))'
            )
            yield Probe(api, output.replace("keras.layers.", ""), body)
    for api, looks in STATEMENTS.items():
        for look in looks:
            body = BUILT * ("built(" in look) + f'see("value", {look})'
            yield Probe(api, look.replace("keras.layers.", ""), body)
