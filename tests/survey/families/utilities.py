"""`keras.utils` and `keras.preprocessing`: each function with each argument, on local files."""

from survey.generating import is_gone, table, variations, written
from survey.probe import Probe

VALUES = table("""
    y: [0, 2, 1] | np.array([[0], [2]]) | np.array([[0, 1], [2, 1]]) | 2 | np.array([0.0, 2.0]) | np.array([True, False]) | ["0", "2"] | [-1, 1] | tf.constant([0, 2]) | np.array([[[0], [1]]]) | np.array([0, 2], "uint8") | tf.constant([[0], [2]]) | range(3)
    num_classes: 4 | np.int64(4) | 4.0
    dtype: "int32" | "float64"
    normalize.x: wave(3, 4) | wave(4) | indices(9, 3, 4) | np.zeros((2, 2)) | wave(2, 3, 4) | wave(2, 3).tolist() | tf.constant(wave(3, 4)) | indices(200, 2, 3).astype("uint8")
    axis: 0 | 1 | None
    order: 1 | np.inf | 3
    sequences: [[1, 2, 3], [4], []] | [[0.5, 1.5], [2.5]] | [np.ones((2, 2)), np.ones((1, 2))] | [["a"], ["b", "c"]] | [] | np.ones((2, 3))
    maxlen: 2 | 5
    padding truncating: "post"
    value: -1 | 0.5
    sequence: [1, 2, 3, 0, 4]
    vocabulary_size make_sampling_table.size n: 9
    window_size: 1
    negative_samples: 0 | 2.0
    categorical: True
    seed: 1
    text input_text: "The cat's hat, the END."
    hash_function: "md5"
    filters: ""
    lower shuffle scale: False | True
    split: "t"
    data: wave(12, 2) | wave(12) | wave(12).tolist() | indices(9, 12)
    targets: wave(12) | None | wave(9)
    length sequence_length: 3
    sampling_rate stride sequence_stride start_index: 2
    end_index: 9
    reverse: True
    batch_size: 4 | None
    x: wave(6, 8, 3) * 99 + 99 | wave(6, 8, 1) * 99 + 99
    array_to_img.x: wave(6, 8, 3) * 99 + 99 | wave(6, 8, 1) | indices(255, 6, 8, 4).astype("uint8")
    img: keras.preprocessing.image.load_img(files("a", "png") + "/b/0.png") | wave(4, 4)
    path: files("a", "png") + "/b/0.png"
    data_format: "channels_first"
    grayscale crop_to_aspect_ratio keep_aspect_ratio smart_resize follow_links: True
    color_mode: "grayscale" | "rgba"
    target_size image_size size: (5, 4) | [12, 16]
    interpolation: "bilinear" | "bicubic" | "nearest" | "lanczos" | "area"
    theta shear rg intensity intensity_range: 20
    tx ty: 2
    zx zy wrg hrg brightness: 0.5
    zoom_range brightness_range: (0.5, 0.8)
    row_axis: 0
    col_axis: 1
    channel_axis: 2
    fill_mode: "constant" | "reflect"
    directory: files("a", "png")
    text_dataset_from_directory.directory: files("a", "txt")
    labels: None | [1, 0, 1, 0, 0, 1]
    label_mode class_mode: "categorical" | "binary" | "sparse" | "input" | None
    class_names classes: ["c", "b"] | ["c"]
    max_length: 3
    validation_split: 0.34
    subset: "training" | "validation" | "both"
    dataset: tf.data.Dataset.range(10) | wave(10, 2) | (wave(10, 2), wave(10)) | tf.data.Dataset.range(10).batch(3)
    left_size right_size: 0.25 | 3
    num_words: 3
    char_level: True
    oov_token: "?"
    rotation_range shear_range channel_shift_range width_shift_range height_shift_range: 3
    *_center *_normalization *_flip zca_whitening: True
    rescale: 0.5
    sample_weight: wave(4)
""")  # noqa: E501
CROSSED = [("maxlen", "padding", "truncating"), ("validation_split", "subset", "seed")]
CROSSED += [("target_size", "interpolation"), ("y", "num_classes"), ("shuffle", "seed")]
CALLS = table("""
    utils.to_categorical utils.normalize utils.to_ordinal: {}
    preprocessing.sequence.pad_sequences preprocessing.sequence.make_sampling_table: {}
    preprocessing.sequence.skipgrams: {}
    preprocessing.sequence.TimeseriesGenerator: list({})
    preprocessing.text.text_to_word_sequence preprocessing.text.one_hot: {}
    preprocessing.text.hashing_trick: {}
    preprocessing.text.Tokenizer: tokenized({})
    preprocessing.image.load_img preprocessing.image.array_to_img: np.asarray({})
    preprocessing.image.img_to_array preprocessing.image.smart_resize: {}
    preprocessing.image.apply_affine_transform preprocessing.image.apply_brightness_shift: {}
    preprocessing.image.apply_channel_shift preprocessing.image.random_brightness: {}
    preprocessing.image.random_rotation preprocessing.image.random_shift: {}
    preprocessing.image.random_shear preprocessing.image.random_zoom: {}
    preprocessing.image.ImageDataGenerator: augmented({})
    preprocessing.timeseries_dataset_from_array: list({})
    preprocessing.image_dataset_from_directory: batches({})
    preprocessing.text_dataset_from_directory: batches({})
    utils.split_dataset: [list(part) for part in {}]
""")
ALWAYS = {
    "image_dataset_from_directory": {"image_size": "(4, 4)", "shuffle": "False"},
    "text_dataset_from_directory": {"shuffle": "False"},
    "split_dataset": {"left_size": "0.5"},
}
GENERATOR = "preprocessing.image.ImageDataGenerator"


def probes(release):
    for api, (form,) in CALLS.items():
        if (symbol := release.snapshot.get(f"{release.package}.{api}")) is None:
            continue
        name = api.rpartition(".")[2]
        base, changes = variations(name, symbol.signature, VALUES, CROSSED)
        for change in changes[:1] if is_gone(release, api) else changes:
            given = base | ALWAYS.get(name, {}) | change
            first = given.pop(symbol.signature.positional[0]) if base else ""
            call = f"keras.{api}({', '.join(filter(None, [first, written(given)]))})"
            body = f'result = {form.format(call)}\nsee("value", result)\n'
            if form == "{}":
                body += 'see("is an array", isinstance(result, np.ndarray) and result.dtype.name)'
            yield Probe(api, f"({written(change)})", body)
    flow = release.snapshot.get(f"{release.package}.{GENERATOR}.flow_from_directory")
    base, changes = variations("flow", flow.signature, VALUES)
    for change in changes:
        given = written(base | {"target_size": "(4, 4)"} | change)
        body = f"""
            flow = keras.{GENERATOR}().flow_from_directory({given})
            see("value", [flow[0], len(flow), flow.class_indices, flow.classes, flow.filenames])
        """
        yield Probe(f"{GENERATOR}.flow_from_directory", f"({written(change)})", body)
