"""The preprocessing layers for text, categories and statistics, adapted and called directly."""

from survey.generating import is_gone, table, variations, written
from survey.layer_calls import ON_TOKENS, layers
from survey.probe import Probe

VALUES = table("""
    max_tokens max_values: 5
    num_tokens num_bins depth: 7
    num_oov_indices: 0 | 2
    mask_token oov_token: "" | "b" | None
    mask_value IntegerLookup.mask_token IntegerLookup.oov_token oov_value: 0 | 3
    vocabulary: ["b", "a", "the"] | np.array(["b", "a"]) | ["", "[UNK]", "b"] | tf.constant(["b", "a"])
    IntegerLookup.vocabulary: [4, 1, 2] | np.array([4, 1]) | range(5) | tf.constant([4, 1], "int64")
    output_mode: "int" | "one_hot" | "multi_hot" | "count" | "tf_idf" | "binary" | "tf-idf" | None
    invert sparse ragged pad_to_max_tokens: True
    standardize: None | "lower" | "strip_punctuation" | tf.strings.upper
    split: None | "character" | lambda text: tf.strings.split(text, "e")
    ngrams: 2 | (1, 3) | [2]
    output_sequence_length: 3 | 9 | np.int64(3)
    encoding: None | "utf-8"
    salt: 7 | [7, 8]
    bins bin_boundaries: [0.0, 1.0, 4.0] | np.array([1, 4]) | 3
    epsilon: 0.2
    axis: None | 0 | (0, 1)
    dtype: "int32" | "float64"
""")  # noqa: E501
CROSSED = [("output_mode", "max_tokens"), ("output_mode", "sparse"), ("vocabulary", "invert")]
WORDS = table("""
    matrix: tf.constant([["a", "b", "b"], ["the", "", "a"]])
    vector: tf.constant(["a", "b", "b", "the", "c", "a"])
    column: tf.constant([["a"], ["b"], ["b"]])
    array: np.array(["a", "b", "b"])
    list: ["a", "b", "b"]
    scalar: tf.constant("b")
    ragged: tf.ragged.constant([["a", "b"], ["b"]])
""")
NUMBERS = table("""
    matrix: tf.constant([[1, 4, 4], [0, 2, 1]], "int64")
    vector: tf.constant([1, 4, 4, 0, 2, 1], "int64")
    column: tf.constant([[1], [4], [4]], "int64")
    array: np.array([1, 4, 4])
    list: [1, 4, 4]
    scalar: tf.constant(4, "int64")
    floats: tf.constant([[1.0, 4.0], [4.0, 2.0]])
    int32: tf.constant([[1, 4], [4, 2]])
    three-axes: tf.constant([[[1, 4], [4, 2]]], "int64")
    ragged: tf.ragged.constant([[1, 4], [4]], "int64")
""")
TEXTS = table("""
    vector: tf.constant(["The cat, the hat!", "A cat's  ÉTÉ", "b"])
    column: tf.constant([["The cat, the hat!"], ["a b"]])
    array: np.array(["The cat", "the"])
    list: ["The cat", "the"]
    scalar: tf.constant("The cat")
""")
SETTLED = {"vocabulary", "bin_boundaries", "bins"}


def probes(release):
    for name, api, symbol in layers(release):
        if not (ON_TOKENS.match(name) or name == "Normalization") or is_gone(release, api):
            continue
        data = {"TextVectorization": TEXTS, "StringLookup": WORDS}.get(name, NUMBERS)
        extra = {"dtype"} - set(symbol.signature.positional)
        base, changes = variations(name, symbol.signature, VALUES, CROSSED, extra=extra)
        usual = next(iter(data))
        mixes = [(change, usual) for change in changes[1:]] + [({}, kind) for kind in data]
        modes = [change for change in changes if change.keys() == {"output_mode"}]
        mixes += [(mode, kind) for mode in modes for kind in list(data)[1:3]]
        for change, kind in mixes:
            needed = {"num_tokens": "7"} if symbol.signature.names("num_tokens") else {}
            if name == "Discretization" and not change.keys() & SETTLED:
                needed = {"num_bins": "3"}
            given = NUMBERS[kind][0] if "invert" in change else data[kind][0]
            lines = [f"layer = keras.{api}({written(base | needed | change)})"]
            adapts = release.snapshot.get(f"{release.package}.{api}.adapt")
            if adapts and not (change.keys() & SETTLED or name.startswith(("Hash", "Category"))):
                lines += [f"layer.adapt({data[kind if kind in ('array', 'list') else usual][0]})"]
            given = f"({given}, {given})" if name == "HashedCrossing" else given
            lines += [f'see("output", layer({given}))']
            if name.endswith(("Lookup", "Vectorization")):
                lines += ['see("vocabulary", layer.get_vocabulary())']
            yield Probe(api, f"({written(change)}) on {kind}", "\n".join(lines))
