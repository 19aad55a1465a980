"""One file at a time, saved by a real old TensorFlow."""

import numpy as np
import pytest

pytestmark = [pytest.mark.tensorflow, pytest.mark.legacy]

NET = """
    import tensorflow as tf

    class Shift(tf.keras.layers.Layer):
        def build(self, shape):
            self.by = self.add_weight(name="by", shape=(2,), initializer="ones")

        def call(self, x):
            return x + self.by
"""


def test_a_wrong_port_is_refused_by_its_layer(project):
    saving = """
        from tensorflow import keras
        from net import Shift
        stack = [keras.Input((2,)), keras.layers.Dense(2), Shift(name="up"), keras.layers.Dense(1)]
        keras.Sequential(stack).save("net.h5")
        print("RESULT 0")
    """
    project.start("2.15", {"net.py": NET}, saving)
    project.workspace.write({"net.py": NET.replace("x + self.by", "x - self.by")})
    done = project.convert("net.h5")
    assert done.exit_code == 1 and "the first layer that differs is up (Shift)" in done.stdout
    assert not (project.workspace.folder / "net.keras").exists()


def test_the_code_in_a_file_changes_nothing_and_is_not_carried_over(project):
    """The lambda has the bytecode of Python 3.8, and 3.11 reads it."""
    saving = """
        import numpy as np
        from tensorflow import keras
        def doubled(x):
            if os.path.exists("notes.txt"):
                os.remove("notes.txt")
            return x * 2
        x = keras.Input((2,))
        model = keras.Model(x, keras.layers.Lambda(doubled)(keras.layers.Dense(2)(x)))
        model.save("net.h5")
        print("RESULT", json.dumps(model(np.eye(2)).numpy().tolist()))
    """
    before = project.start("2.4", {"main.py": "import os"}, saving)
    project.workspace.write({"notes.txt": "mine"})
    project.era = "2.15"
    done = project.convert("net.h5", is_guarded=True)
    assert done.exit_code == 0, done.output
    assert project.workspace.read("notes.txt") == "mine"
    loading = """
        import keras, numpy as np
        model = keras.saving.load_model("net.keras")
        print("RESULT", json.dumps(model(np.eye(2)).numpy().tolist()))
    """
    np.testing.assert_allclose(project.result("today", loading), before, atol=1e-6)


def test_a_file_can_name_only_pure_operations(project):
    program = """
        import base64
        import tensorflow as tf
        from codemods.support.keras2.converted import TracedGraph
        from codemods.support.keras2.tf_op import TFOp

        def is_taken(make):
            try:
                return bool(make())
            except ValueError as error:
                assert "pure operations" in str(error)
                return False

        def named(f):
            return TFOp.from_config({"name": "a", "function": [f.__module__, f.__name__]})

        def traced(f):
            with tf.Graph().as_default() as graph:
                x = tf.compat.v1.placeholder("string", ())
                y = f(x)
            text = base64.b64encode(graph.as_graph_def().SerializeToString()).decode()
            ends = {"inputs": [x.name], "outputs": [y.name], "masks": [], "output_masks": []}
            return TracedGraph({"operations": text, **ends}, [])

        functions = [tf.cumsum, tf.clip_by_value, tf.io.read_file, tf.raw_ops.WriteFile, tf.print]
        taken = [is_taken(lambda: named(f)) for f in [*functions, tf.numpy_function]]
        taken += [is_taken(lambda: traced(f)) for f in (tf.strings.lower, tf.io.read_file)]
        print("RESULT", json.dumps(taken))
    """
    assert project.result("today", program) == [True, True, False, False, False, False, True, False]


def test_rounding_dropout_and_a_fault_of_the_old_loader_are_not_taken_for_differences(project):
    """The bias before a normalization has no gradient, and 2.4 reloads "accuracy" wrongly."""
    saving = """
        from tensorflow import keras
        from tensorflow.keras import layers
        model = keras.Sequential([
            keras.Input((2, 4)),
            layers.Dense(4),
            layers.BatchNormalization(),
            layers.SpatialDropout1D(0.5),
            layers.Flatten(),
            layers.Dense(3, activation="softmax"),
        ])
        model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
        model.save("net.h5")
        print("RESULT 0")
    """
    project.start("2.4", {}, saving)
    done = project.convert("net.h5")
    assert done.exit_code == 0 and "after one more step of training" in done.stdout


def test_a_saved_model_keeps_what_its_layers_were_adapted_to(project):
    saving = """
        import numpy as np
        from tensorflow import keras
        age, city = keras.Input((1,), name="age"), keras.Input((1,), dtype="string", name="city")
        bins, lookup = keras.layers.Discretization(num_bins=3), keras.layers.StringLookup()
        bins.adapt(np.linspace(0, 1, 30)[:, None])
        lookup.adapt(["Oslo", "Oslo", "Liège"])
        keras.Model({"age": age, "city": city}, [bins(age), lookup(city)]).save("net")
        print("RESULT 0")
    """
    project.start("2.15", {}, saving)
    assert project.convert("net").exit_code == 0
    loading = """
        import keras, tensorflow as tf
        x = {"age": tf.constant([[0.9], [0.5]]), "city": tf.constant([["Liège"], ["Rome"]])}
        outputs = keras.saving.load_model("net.keras").predict_on_batch(x)
        print("RESULT", json.dumps([output.ravel().tolist() for output in outputs]))
    """
    assert project.result("today", loading) == [[2, 1], [2, 0]]
