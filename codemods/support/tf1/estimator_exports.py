"""What an Estimator exports, and the predictor of contrib that reads it."""

# mypy: allow-untyped-defs, allow-untyped-calls

import os

import tensorflow as tf
import tensorflow.compat.v1 as tf1


def named_tensors(tensors, default_name):
    return tensors if isinstance(tensors, dict) else {default_name: tensors}


class TensorServingInputReceiver:
    """The placeholders that a request feeds, and the features that come of them."""

    def __init__(self, features, receiver_tensors, receiver_tensors_alternatives=None):
        self.features, self.receiver_tensors = features, named_tensors(receiver_tensors, "input")
        self.receiver_tensors_alternatives = receiver_tensors_alternatives


class ServingInputReceiver(TensorServingInputReceiver):
    """The model function gets a dict even of a lone feature."""

    def __init__(self, features, receiver_tensors, receiver_tensors_alternatives=None):
        features = named_tensors(features, "feature")
        super().__init__(features, receiver_tensors, receiver_tensors_alternatives)


def build_raw_serving_input_receiver_fn(features, default_batch_size=None):
    def placeholder_like(tensor):
        shape = [default_batch_size, *tensor.shape.as_list()[1:]]
        name = tensor.op.name if tf.is_symbolic_tensor(tensor) else None
        return tf1.placeholder(tensor.dtype, shape, name)

    def receiver():
        placeholders = {key: placeholder_like(tensor) for key, tensor in features.items()}
        return ServingInputReceiver(placeholders, placeholders)

    return receiver


def build_parsing_serving_input_receiver_fn(feature_spec, default_batch_size=None):
    def receiver():
        examples = tf1.placeholder(tf.string, [default_batch_size], "input_example_tensor")
        features = tf.io.parse_example(examples, feature_spec)
        return ServingInputReceiver(features, {"examples": examples})

    return receiver


class PredictOutput:
    def __init__(self, outputs):
        self.outputs = named_tensors(outputs, "output")

    def as_signature_def(self, receiver_tensors):
        return tf1.saved_model.predict_signature_def(receiver_tensors, self.outputs)


def serialized_examples(receiver_tensors):
    """The one input of a request to classify or to regress."""
    [examples] = receiver_tensors.values()
    if examples.dtype != tf.string:
        raise ValueError("to classify or to regress, the input must be serialized examples")
    return examples


class ClassificationOutput:
    def __init__(self, scores=None, classes=None):
        self.scores, self.classes = scores, classes

    def as_signature_def(self, receiver_tensors):
        examples = serialized_examples(receiver_tensors)
        return tf1.saved_model.classification_signature_def(examples, self.classes, self.scores)


class RegressionOutput:
    def __init__(self, value):
        self.value = value

    def as_signature_def(self, receiver_tensors):
        examples = serialized_examples(receiver_tensors)
        return tf1.saved_model.regression_signature_def(examples, self.value)


def serving_signatures(spec, receiver):
    """One for each output that suits each set of inputs."""
    outputs = dict(spec.export_outputs or {"serving_default": PredictOutput(spec.predictions)})
    if len(outputs) == 1:
        [outputs["serving_default"]] = outputs.values()
    inputs = {"": receiver.receiver_tensors}
    for name, tensors in (receiver.receiver_tensors_alternatives or {}).items():
        inputs[f"{name}:"] = named_tensors(tensors, "input")
    signatures = {}
    for prefix, tensors in inputs.items():
        for key, output in outputs.items():
            try:
                signatures[prefix + key] = output.as_signature_def(tensors)
            except ValueError as error:
                tf1.logging.warning("%s is not exported: %s", prefix + key, error)
    return signatures


class SavedModelPredictor:
    """`contrib.predictor.from_saved_model`: call it with a dict of arrays."""

    def __init__(self, export_dir, signature_def_key=None, *, tags=None, graph=None, config=None):
        self.graph = graph or tf.Graph()
        self.session = tf1.Session(graph=self.graph, config=config)
        with self.graph.as_default():
            tags = [tag.strip() for tag in (tags or "serve").split(",")]
            loaded = tf1.saved_model.load(self.session, tags, os.fsdecode(export_dir))
        signature = dict(loaded.signature_def)[signature_def_key or "serving_default"]
        self.feed_tensors, self.fetch_tensors = (
            {key: self.graph.get_tensor_by_name(info.name) for key, info in part.items()}
            for part in (signature.inputs, signature.outputs)
        )

    def __call__(self, input_dict):
        feed = {self.feed_tensors[key]: v for key, v in input_dict.items() if v is not None}
        return self.session.run(self.fetch_tensors, feed)
