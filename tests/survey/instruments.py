"""What a probe can use besides Keras: data, and ways to look that work alike on every release.

This runs on Python 3.7. A stored result lasts until an instrument that its probe uses changes.
"""

import importlib
import linecache
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

STATE = {}


class Aspects(dict):
    """Several observations, each of which is compared by itself."""

    def add(self, name, look):
        try:
            self[name] = plain(look())
        except Exception as error:
            self[name] = raised(error)


def start_afresh(standalone, thoroughly):
    keras = STATE["keras"] = importlib.import_module("keras") if standalone else tf.keras
    linecache.clearcache()
    keras.utils.get_custom_objects().clear()
    keras.backend.set_floatx("float32")
    keras.backend.set_epsilon(1e-7)
    keras.backend.set_image_data_format("channels_last")
    if tf.__version__ < "2":
        keras.backend.clear_session()
        config = tf.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=1)
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        keras.backend.set_session(tf.Session(config=config))
    elif hasattr(keras, "ops"):
        sys.modules["keras"].backend.clear_session(free_memory=thoroughly)
    elif thoroughly:
        keras.backend.clear_session()
    else:
        keras.backend.reset_uids()


def raised(error):
    return {"raises": type(error).__name__, "message": " ".join(str(error).split())[:300]}


def value_of(thing, feed=None):
    """The result of a tensor, a variable or an update, on a graph too."""
    if tf.executing_eagerly():
        return thing.numpy() if hasattr(thing, "numpy") else thing
    return STATE["keras"].backend.get_session().run(thing, feed)


def plain(value):
    """A value as JSON."""
    if isinstance(value, tf.TensorShape):
        return value.as_list() if value.rank is not None else "unknown rank"
    if isinstance(value, tf.SparseTensor):
        return {"sparse": plain(tf.sparse.to_dense(value))}
    if isinstance(value, tf.RaggedTensor):
        return {"ragged": plain(value.to_tensor())}
    if isinstance(value, tf.IndexedSlices):
        return plain(tf.convert_to_tensor(value))
    if isinstance(value, tf.DType):
        return value.base_dtype.name
    if isinstance(value, (tf.Tensor, tf.Variable)) or hasattr(type(value), "numpy"):
        value = np.asarray(value_of(value))
    if isinstance(value, np.ndarray):
        kind = "string" if value.dtype.kind in "OSU" else value.dtype.name
        return {"dtype": kind, "shape": list(value.shape), "values": plain(value.ravel().tolist())}
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [plain(item) for item in value]
    if value is None or isinstance(value, (str, int, float)):
        return value
    return "<callable>" if callable(value) else "<object>"


def wave(*shape, phase=0):
    """Values from -1 to 1 that are the same on every NumPy."""
    steps = np.arange(1, int(np.prod(shape)) + 1)
    return np.sin(steps * 1.3 + steps**2 % 7 * 0.4 + phase).reshape(shape).astype("float32")


def chances(*shape, phase=0):
    """Probabilities that sum to 1 along the last axis."""
    powers = np.exp(2 * wave(*shape, phase=phase))
    return powers / powers.sum(-1, keepdims=True)


def indices(count, *shape, phase=0):
    return (np.abs(wave(*shape, phase=phase)) * 1000).astype("int64") % count


def padded(values):
    """Sequences with zeros at the end of the first and at the start of the second."""
    values = values.copy()
    values[0, -2:] = values[1, :1] = 0
    return values


def law(draws):
    """Means over independent draws, with their standard errors."""
    draws = np.asarray(draws, "float64").reshape(len(draws), -1)
    error = draws.std(0) / np.sqrt(len(draws))
    return {"law": draws.mean(0).tolist(), "error": error.tolist()}


def spread(values):
    """The first moments of an array's entries, which tell a normal law from a uniform one."""
    values = np.asarray(values, "float64").ravel()
    return law(np.stack([values, abs(values), values**2, values**4], -1))


def fill(model):
    """Give a model fixed weights, which are positive where they are not trained by gradients."""
    for place, weight in enumerate(model.weights):
        if "float" in str(weight.dtype):
            values = wave(*map(int, weight.shape), phase=place) / 2
            is_statistic = "variance" in weight.name or "mean" in weight.name
            values = np.asarray(abs(values) + 0.5 if is_statistic else values)
            if tf.executing_eagerly():
                weight.assign(values.astype(tf.as_dtype(weight.dtype).as_numpy_dtype))
            else:
                weight.load(values, STATE["keras"].backend.get_session())
    return model


def starts(layer):
    weights = [value_of(weight) for weight in layer.weights]
    return [spread(weight) if weight.size > 99 else weight.shape for weight in weights]


def scalar(outputs):
    """A number that each entry of the float outputs bears on in its own way."""
    floats = [tf.cast(y, "float32") for y in tf.nest.flatten(outputs) if y.dtype.is_floating]
    flat = [tf.reshape(y, [-1]) for y in floats]
    return sum(tf.reduce_sum(y * tf.cos(tf.cast(tf.range(tf.size(y)), "float32"))) for y in flat)


def slope(function, values):
    """The gradient of a function's result at these values."""
    x = tf.constant(values)
    if not tf.executing_eagerly():
        return tf.gradients(scalar(function(x)), x)[0]
    with tf.GradientTape() as tape:
        tape.watch(x)
        total = scalar(function(x))
    return tape.gradient(total, x)


def runner(model, data, training):
    """A function that runs the model once, for its outputs, masks and penalty, or gradients."""
    arrays = tf.nest.flatten(data)

    def eagerly(gradients=False):
        xs = [tf.constant(array) for array in arrays]
        floats = [x for x in xs if x.dtype.is_floating]
        with tf.GradientTape() as tape:
            tape.watch(floats if gradients else [])
            ys = tf.nest.flatten(model(xs if len(xs) > 1 else xs[0], training=training))
            total = scalar(ys) if gradients else 0
        if gradients:
            return tape.gradient(total, floats + list(model.trainable_weights))
        masks = [getattr(y, "_keras_mask", None) for y in ys]
        return ys, [mask for mask in masks if mask is not None], sum(model.losses)

    def on_graph(gradients=False):
        backend = STATE["keras"].backend
        feed = {**dict(zip(model.inputs, arrays)), backend.learning_phase(): training}  # noqa: B905
        if gradients:
            floats = [x for x in model.inputs if x.dtype.is_floating]
            found = tf.gradients(scalar(model.outputs), floats + model.trainable_weights)
            return [g if g is None else value_of(tf.convert_to_tensor(g), feed) for g in found]
        masks = tf.nest.flatten(model.layers[-1].get_output_mask_at(-1))
        penalty = sum(tf.reduce_sum(loss) for loss in model.losses) if model.losses else []
        updates = model.updates if training else model.state_updates
        updates = [tf.assign(*u) if isinstance(u, tuple) else u for u in updates]
        wanted = [model.outputs, [mask for mask in masks if mask is not None], penalty, updates]
        ys, masks, penalty, _ = value_of(wanted, feed)
        return ys, masks, penalty if model.losses else 0

    return eagerly if tf.executing_eagerly() else on_graph


def behaviour(model, data, training=False):
    """What a model with fixed weights does with this data, in inference and maybe in training."""
    seen = Aspects()
    seen.add(
        "static shape", lambda: [STATE["keras"].backend.int_shape(y)[1:] for y in model.outputs]
    )
    seen.add("weights", lambda: [w.shape for w in model.weights])
    seen.add("trained", lambda: len(model.trainable_weights))
    infer, train = runner(fill(model), data, False), runner(model, data, True)
    outputs, masks, penalty = infer()
    seen.add("output", lambda: outputs)
    seen.add("mask", lambda: masks)
    seen.add("penalty", lambda: float(penalty))
    if training:
        seen.add("training", lambda: train()[0])
        seen.add("state", lambda: model.non_trainable_weights)
        seen.add("gradient", lambda: train(gradients=True))
    return seen


def noise(model, data, calls=20):
    """The same for a model that draws random numbers in training. All samples must be alike."""
    seen = Aspects()
    infer, train = runner(fill(model), data, False), runner(model, data, True)
    seen.add(
        "static shape", lambda: [STATE["keras"].backend.int_shape(y)[1:] for y in model.outputs]
    )
    seen.add("output", lambda: infer()[0])
    first = [np.asarray(train()[0][0]) for _ in range(calls)]
    draws = [draw.astype("float64") for draw in first]
    shapes = {draw.shape for draw in draws}
    seen.add("training dtype", lambda: first[0].dtype.name)
    seen.add("varies by call", lambda: any(not np.array_equal(d, draws[0]) for d in draws))
    seen.add("varies by sample", lambda: any(not np.allclose(d, d[:1], atol=1e-4) for d in draws))
    seen.add("training shape", lambda: law([draw.shape for draw in draws]))
    if len(shapes) == 1:
        seen.add("training mean", lambda: law([draw.mean(0) for draw in draws]))
        centre = np.mean(draws, (0, 1))
        seen.add("training variance", lambda: law([((d - centre) ** 2).mean() for d in draws]))
    return seen


def described(value):
    """An attribute's value, but of a weight or a tensor only the shape."""
    if isinstance(value, (list, tuple)):
        return [described(item) for item in value]
    if isinstance(value, dict) and "class_name" in value:
        return "<config>"
    return value.shape if len(getattr(value, "shape", None) or ()) else value


def files(folder, ending):
    """A folder with two classes, each of three images or texts."""
    from PIL import Image

    for place in range(6):
        path = Path(folder, "bc"[place % 2], f"{place}.{ending}")
        path.parent.mkdir(parents=True, exist_ok=True)
        if ending == "txt":
            path.write_text(f"text {place}")
        else:
            Image.fromarray(indices(255, 6, 8, 3, phase=place).astype("uint8")).save(path)
    return folder


def batches(datasets):
    """Two epochs of one dataset or of several, with the names of the classes."""
    datasets = datasets if isinstance(datasets, (list, tuple)) else [datasets]
    return [[list(one), list(one), getattr(one, "class_names", None)] for one in datasets]


def tokenized(tokenizer):
    texts = ["The cat's hat, the END.", "a cat"]
    tokenizer.fit_on_texts(texts)
    sequences = tokenizer.texts_to_sequences([*texts, "the dog"])
    matrices = [tokenizer.texts_to_matrix(texts, mode) for mode in ("binary", "tfidf", "freq")]
    return tokenizer.word_index, sequences, matrices


def augmented(generator):
    images = wave(4, 5, 6, 3) * 99 + 99
    generator.fit(images)
    return generator.flow(images, np.arange(4), batch_size=3, seed=1)[0]
