"""Each value that is no longer taken as it was. The survey found them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from codemods.api.aliases import canonical, is_class, lineage
from codemods.infer.calls import Argument
from codemods.infer.models.kinds import Kind, must_be
from codemods.rules.keras.layers.argument_value.tests import (
    Test,
    among,
    as_default_bins,
    as_float,
    closed_bins_above,
    goes_backwards,
    has_int_first,
    has_names_read,
    has_old_rate,
    has_special_tokens,
    holds_lists,
    is_array,
    is_array_scalar,
    is_flat_constant,
    is_given,
    is_integer,
    is_list_of_one,
    is_named,
    is_no_float,
    is_number_list,
    is_numpy_integer,
    is_off,
    is_other_precision,
    is_plain_array,
    is_set,
    is_sparse_tf_idf,
    is_text_or_tensor,
    is_too_deep,
    is_unsorted,
    is_weighted_layer,
    is_wider_than_mean,
    is_word,
    lacks_dtype,
    lacks_module,
    number,
    of_kind,
    respelt,
    was_idle,
)


@dataclass(frozen=True)
class Row:
    module: str
    names: str
    parameter: str
    test: Test
    message: str
    new: str | Callable[[Argument], str | None] | None = None
    """What to write in place of `{value}`."""
    silent: bool = False
    in_training: bool = False
    before: str = "2.16"
    """The first release that is known to do as today's does."""

    @property
    def callees(self) -> list[str]:
        return [f"keras.{self.module}.{name}".replace("..", ".") for name in self.names.split()]


DECAYS = "ExponentialDecay InverseTimeDecay PolynomialDecay CosineDecay"
OPTIMIZERS = "SGD RMSprop Adagrad Adadelta Adam AdamW Adamax Nadam Ftrl Adafactor Lion"
RANDOM_INITIALIZERS = """RandomNormal RandomUniform TruncatedNormal VarianceScaling Orthogonal
GlorotNormal GlorotUniform HeNormal HeUniform LecunNormal LecunUniform"""
COUNTING = """AUC Precision Recall TruePositives TrueNegatives FalsePositives FalseNegatives
PrecisionAtRecall RecallAtPrecision SensitivityAtSpecificity SpecificityAtSensitivity"""
AVERAGING = """Accuracy BinaryAccuracy CategoricalAccuracy SparseCategoricalAccuracy Mean
MeanMetricWrapper MeanAbsoluteError MeanSquaredError RootMeanSquaredError TopKCategoricalAccuracy
SparseTopKCategoricalAccuracy"""
TRANSPOSED = "Conv1DTranspose Conv2DTranspose Conv3DTranspose"
DIRECTORIES = "image_dataset_from_directory text_dataset_from_directory"
AFFINE = "apply_affine_transform random_rotation random_shift random_shear random_zoom"
WEIGHTED = "Dense Conv1D Conv2D Conv3D BatchNormalization"
LOOKUPS = "StringLookup IntegerLookup"

# fmt: off
ROWS = [
    Row("layers", "Dense", "units", is_text_or_tensor,
        "Dense no longer converts its units; pass an int", "int({value})"),
    Row("layers", "SeparableConv1D SeparableConv2D", "filters", of_kind(Kind.FLOAT),
        "this layer no longer rounds its filters down; pass an int", "int({value})"),
    Row("layers", "SeparableConv1D", "padding", among("causal"),
        "SeparableConv1D no longer pads causally; put ZeroPadding1D((dilation_rate * "
        "(kernel_size - 1), 0)) before it, with padding='valid'"),
    Row("layers", TRANSPOSED, "dilation_rate", number(lambda rate: rate > 1),
        "a dilated transposed convolution now raises on a CPU; run it on a GPU, or call "
        "tf.nn.atrous_conv2d_transpose in a layer of your own"),
    Row("layers", TRANSPOSED, "data_format", among("channels_first"),
        "a transposed convolution with channels first now raises on a CPU; run it on a GPU, or "
        "put Permute layers round it"),
    Row("layers", "Bidirectional", "layer", goes_backwards,
        "Bidirectional no longer turns round a layer that goes backwards; pass a backward_layer "
        "with go_backwards=False"),
    Row("layers", "SimpleRNN", "activity_regularizer", is_given,
        "SimpleRNN now ignores its activity_regularizer; assign it to the attribute of that name",
        silent=True, in_training=True),
    Row("layers", "EinsumDense", "activity_regularizer", is_given,
        "EinsumDense ignored its activity_regularizer, and now applies it; drop it for the old "
        "loss", silent=True, in_training=True),
    Row("layers", "Lambda", "output_shape", lambda given: must_be(given, Kind.INT),
        "an output_shape can no longer be a lone number; write it as a tuple",
        "({value},)"),
    Row("layers", "LeakyReLU", "alpha", number(lambda slope: slope < 0),
        "LeakyReLU now refuses a negative slope; call tf.nn.leaky_relu in a Lambda layer"),
    Row("layers", "LeakyReLU", "negative_slope", number(lambda slope: slope < 0),
        "LeakyReLU now refuses a negative slope; call tf.nn.leaky_relu in a Lambda layer"),
    Row("layers", "GaussianDropout AlphaDropout", "rate", number(lambda rate: not 0 <= rate < 1),
        "a rate outside 0 to 1 switched this layer off, and now raises; pass 0.0"),
    Row("layers", "Dropout SpatialDropout1D SpatialDropout2D SpatialDropout3D", "rate", is_off,
        "a rate outside 0 to 1 switched this layer off, and now drops all or raises; pass 0.0",
        silent=True, in_training=True),
    Row("layers", "ReLU", "threshold", number(lambda bound: bound < 0),
        "a negative threshold is now refused; write it with keras.ops.where in a Lambda layer"),
    Row("layers", "ThresholdedReLU", "theta", number(lambda bound: bound < 0),
        "a negative threshold is now refused; write it with keras.ops.where in a Lambda layer"),
    *(Row("layers", "ConvLSTM1D ConvLSTM2D ConvLSTM3D", rate, was_idle,
          "this dropout had no effect on TensorFlow 2.15, and now has; drop it for the old "
          "numbers", silent=True, in_training=True) for rate in ("dropout", "recurrent_dropout")),
    Row("layers", "MultiHeadAttention", "activity_regularizer", is_given,
        "this penalty now has another size; compare the loss, and scale the factor",
        silent=True, in_training=True),
    Row("layers", "GroupNormalization", "epsilon", among(0),
        "epsilon must now be positive; pass a tiny one", respelt({0: "1e-30"})),
    Row("layers", "Normalization", "variance", is_wider_than_mean,
        "the variance must now have the shape of the mean; repeat it for each feature"),
    Row("layers", "UpSampling2D Resizing", "interpolation", among("gaussian", "mitchellcubic"),
        "this interpolation is gone; call tf.image.resize in a Lambda layer"),
    Row("layers", "RandomRotation", "factor", number(lambda turns: abs(turns) > 1),
        "the factor is in whole turns, and must now lie within -1 and 1; pass 0.5 for any angle"),
    Row("layers", "deserialize", "config", lacks_module,
        "a config must now name its module; add 'module': 'keras.layers' for a built-in layer"),
    Row("", "Input layers.InputLayer layers.Layer.add_weight", "dtype", among("float", "double"),
        "this is no longer the name of a dtype; write float32 for float, and float64 for double",
        respelt({"float": '"float32"', "double": '"float64"'})),
    Row("initializers", RANDOM_INITIALIZERS, "seed", is_numpy_integer,
        "a seed can no longer be one of NumPy's integers; pass an int", "int({value})"),
    Row("layers", "Dense Conv1D Conv2D Conv3D", "kernel_initializer", is_flat_constant,
        "a constant is no longer reshaped to fit its weight; give it the kernel's shape"),
    Row("layers", "Layer.add_weight", "initializer", is_too_deep,
        "a constant is no longer reshaped to fit its weight; give it that shape"),
    Row("layers", "Dense Conv1D Conv2D Conv3D Activation", "activation", is_weighted_layer,
        "a layer that serves as an activation has no weights until the first batch, so any that "
        "are set or loaded miss it; apply it as a layer of its own", silent=True),
    Row("layers", "TextVectorization", "output_mode", among(None),
        "this layer no longer gives its tokens as strings; call tf.strings.split yourself"),
    Row("layers", "TextVectorization", "sparse", is_sparse_tf_idf,
        "tf_idf now raises with a sparse output; drop sparse"),
    Row("layers", "Discretization", "bin_boundaries", of_kind(Kind.ARRAY),
        "the boundaries can no longer be an array; pass a list", "list(map(float, {value}))"),
    Row("layers", "Hashing", "dtype", is_named("float32", "float64"),
        "Hashing now refuses a float dtype for its indices; drop it, and cast the result"),
    Row("layers", "Normalization.adapt", "data", is_number_list,
        "adapt no longer takes a list of numbers; pass an array", "$numpy.array({value})"),
    Row("models", "clone_model", "input_tensors", is_list_of_one,
        "input_tensors must now be nested as the model's inputs are; pass the tensor by itself"),
    Row("utils", DIRECTORIES, "class_names", is_unsorted,
        "the files are now listed in the order of class_names, which changes the split and the "
        "batches; sort the names, and map the labels", silent=True),
    Row("utils", DIRECTORIES, "labels", has_names_read,
        "with labels given, class_names now holds strings; convert them", silent=True),
    Row("initializers", "RandomUniform", "maxval", among(None),
        "maxval can no longer be None; pass 1.0", respelt({None: "1.0"})),
    Row("regularizers", "OrthogonalRegularizer", "factor", of_kind(Kind.INT),
        "the factor can no longer be an integer; pass a float", "float({value})"),
    Row("optimizers.schedules", "PiecewiseConstantDecay", "values", has_int_first,
        "the first value now sets the dtype of all; make floats of them",
        "list(map(float, {value}))"),
    Row("optimizers.schedules", DECAYS, "decay_steps", among(0),
        "decay_steps must now be positive; pass the final rate in place of the schedule"),
    Row("optimizers.schedules", "CosineDecayRestarts", "first_decay_steps", among(0),
        "first_decay_steps must now be positive; pass a rate in place of the schedule"),
    Row("optimizers", "SGD", "momentum", is_no_float,
        "the momentum must now be a Python float; convert it", as_float),
    Row("optimizers", OPTIMIZERS, "learning_rate", is_array_scalar,
        "the learning rate can no longer be a tensor or a float32; pass a float", as_float),
    Row("optimizers", OPTIMIZERS, "epsilon", among(0),
        "epsilon must now be positive; pass a tiny one", respelt({0: "1e-30"})),
    Row("optimizers", OPTIMIZERS, "ema_overwrite_frequency", is_given,
        "the weights are now overwritten by their average at other steps; compare a short run",
        silent=True, in_training=True),
    Row("metrics", "SparseCategoricalCrossentropy", "ignore_class", is_given,
        "ignored entries now count in this metric's mean; give them a sample weight of 0",
        silent=True),
    Row("optimizers", "get", "identifier", has_old_rate,
        "an optimizer's config no longer takes lr; name it learning_rate"),
    Row("losses", "Huber", "reduction", is_given,
        "Huber now averages over the last axis before it reduces; give both operands a last "
        "axis of 1", silent=True, in_training=True, before="2.4"),
    Row("preprocessing.image", "ImageDataGenerator", "brightness_range", is_given,
        "an image is no longer stretched to 0 to 255 before its brightness changes; stretch it "
        "first if yours do not fill that range", silent=True, in_training=True, before="2.9"),
    Row("preprocessing.image", "ImageDataGenerator", "dtype", is_named("float64", "int32"),
        "the batches now have this dtype, and were float32; drop it", silent=True, before="2.9"),
    Row("preprocessing.image", AFFINE, "x", is_given,
        "this transform now has its two axes the other way round; exchange the arguments for "
        "them, and pass row_axis, col_axis and channel_axis", silent=True, before="2.9"),
    Row("utils", "timeseries_dataset_from_array", "sampling_rate", number(lambda rate: rate > 1),
        "there are now sampling_rate - 1 more windows at the end; lower end_index by that many",
        silent=True, before="2.5"),
    Row("activations", "softmax", "axis", among(0),
        "on a matrix this axis was ignored, and now counts; pass -1 for the old values",
        silent=True, before="2.5"),
    Row("initializers", "VarianceScaling", "mode", among("FAN_IN", "FAN_OUT", "FAN_AVG"),
        "the mode must now be in lower case; write it so",
        respelt({f"FAN_{end.upper()}": f'"fan_{end}"' for end in ("in", "out", "avg")})),
    *(Row("regularizers", "L1 L2 L1L2 l1_l2", factor, is_array,
          "a factor can no longer be an array; pass a float", "float({value})")
      for factor in ("l1", "l2")),
    Row("layers", "Dense", "input_dim", of_kind(Kind.FLOAT),
        "a size can no longer be a float; pass an int", "int({value})"),
    Row("backend", "ctc_decode", "y_pred", is_given,
        "the result is now padded with -1 to the length of the input; drop those entries",
        silent=True, before="2.0"),
    Row("backend", "softmax", "axis", among(None),
        "this now means all axes, and meant the last; pass -1", respelt({None: "-1"}),
        silent=True, before="2.15"),
    Row("backend", "softmax", "x", is_plain_array,
        "K.softmax no longer takes an array; convert it", "$tensorflow.convert_to_tensor({value})"),
    Row("backend", "var std", "x", is_integer,
        "this no longer takes integers, whose mean it rounded; cast them to float32"),
    Row("layers", "Discretization", "dtype", is_named("int32", "int64"),
        "in a model, the input is now cast to this dtype before it is binned; drop the dtype, "
        "and cast the result", as_default_bins, silent=True),
    *(row for bins in ("bins", "bin_boundaries") for row in (
        Row("layers", "Discretization", bins, lambda given: must_be(given, Kind.INT),
            "the boundaries can no longer be a number; pass a list, or a count as num_bins"),
        Row("layers", "Discretization", bins, closed_bins_above,
            "a value on a boundary now falls into the upper bin; raise the boundaries by a hair",
            "$numpy.nextafter($numpy.float32({value}), $numpy.inf).tolist()",
            silent=True, before="2.6"))),
    Row("layers", LOOKUPS, "dtype", is_named("int32"),
        "the indices are now int64 whatever the dtype; drop it, and cast the result", silent=True),
    Row("layers", "Hashing Normalization", "dtype", is_named("int32", "float16", "float64"),
        "this dtype did not bear on the result, and now does; drop it", silent=True, before="2.5"),
    Row("layers", WEIGHTED, "dtype", is_other_precision,
        "this layer computed in its input's dtype, and now casts to its own; drop it",
        silent=True, before="2.0"),
    Row("layers", "CategoryEncoding", "output_mode", among("tf-idf"),
        "this layer no longer weighs its counts; use IntegerLookup with output_mode='tf_idf'"),
    Row("layers", "TextVectorization", "output_mode", among("tf-idf"),
        "unknown words now get the mean weight of the known ones; compare the first column",
        silent=True, before="2.6"),
    Row("layers", f"{LOOKUPS} TextVectorization", "vocabulary", has_special_tokens,
        "the words after the special tokens were numbered two too high, and no longer are; "
        "shift the rows of an embedding that was trained on them", silent=True, before="2.5"),
    Row("layers", "StringLookup", "mask_token", is_word,
        "adapt no longer gives this token a second place among the words; compare "
        "get_vocabulary() with the old one", silent=True, before="2.5"),
    Row("layers", "Layer.add_weight", "initializer", lacks_dtype,
        "an initializer is now always given a dtype; add the parameter dtype=None"),
    Row("layers", "Layer.set_weights", "weights", holds_lists,
        "set_weights no longer takes lists for arrays; convert them",
        "list(map($numpy.asarray, {value}))"),
    *(Row("layers", LOOKUPS, option, is_set,
          "the special tokens now have other places in the vocabulary; compare get_vocabulary() "
          "with the old one", silent=True, before="2.5")
      for option in ("invert", "num_oov_indices", "oov_token", "oov_value")),
    *(Row("metrics", "SensitivityAtSpecificity SpecificityAtSensitivity", bound, is_given,
          "this metric took the nearest threshold, and now the best one that meets the bound; "
          "expect other values", silent=True, before="2.0")
      for bound in ("specificity", "sensitivity")),
    Row("metrics", "R2Score", "num_regressors", number(bool),
        "the adjusted R2 now counts its samples another way; adjust the plain score yourself",
        silent=True),
    Row("metrics", COUNTING, "dtype", is_named("float64"),
        "this metric now counts in float32 whatever its dtype, so it is exact up to 2**24; "
        "reset it before then, and add the parts up", silent=True),
    Row("metrics", AVERAGING, "dtype", is_named("int32", "int64"),
        "a metric with an integer dtype now rounds at other places; drop the dtype",
        silent=True),
]
# fmt: on


@cache
def rows_for(callee: str) -> list[Row]:
    owner, _, method = callee.rpartition(".")
    names = [f"{cls}.{method}" for cls in lineage(owner)] if is_class(owner) else [callee]
    known = set(map(canonical, names))
    return [row for row in ROWS if not known.isdisjoint(map(canonical, row.callees))]
