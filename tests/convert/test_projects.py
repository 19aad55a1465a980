"""`fix` and then `convert` leave a program that prints what it did on its old TensorFlow."""

import numpy as np
import pytest
from workspace import source

from codemods.examples import files_in

pytestmark = [pytest.mark.tensorflow, pytest.mark.legacy]

RUN = "import runpy\nrunpy.run_path('main.py', run_name='__main__')\n"


def migrates(project, era, files, saving):
    before = project.start(era, files, source(saving) + RUN)
    workspace = project.workspace.fix("--unsafe")
    assert "old-model-file" in [found["rule"] for found in workspace.report()["findings"]]
    done = project.convert()
    assert done.exit_code == 0, done.output
    after = project.result("today", RUN)
    for new, old in zip(after, before, strict=True):
        np.testing.assert_allclose(new, old, rtol=1e-3, atol=1e-5)
    converted = files_in(workspace.folder)
    assert project.convert().stdout == "Nothing to convert.\n"
    assert files_in(workspace.fix("--unsafe").folder) == converted
    return done.stdout, [found["rule"] for found in workspace.report()["findings"]]


def test_a_whole_model_and_a_json_of_standalone_keras(project):
    main = """
        import json
        import numpy as np
        from keras.models import load_model, model_from_json

        def restore(stem):
            with open(stem + ".json") as file:
                model = model_from_json(file.read())
            model.load_weights(stem + ".h5")
            return model

        words = load_model("words.hdf5").predict(np.array([[1, 2, 0, 0], [3, 1, 2, 2]]))
        image = restore("image").predict(np.arange(9.0).reshape(1, 3, 3, 1))
        print("RESULT", json.dumps([words.tolist(), image.tolist()]))
    """
    saving = """
        import keras
        from keras import backend as K, layers
        words = keras.Sequential([
            layers.Embedding(4, 3, mask_zero=True, input_length=4),
            layers.GRU(2),
            layers.ActivityRegularization(l1=5.0),
            layers.Lambda(lambda x: K.l2_normalize(x, -1)),
        ])
        words.compile("rmsprop", "mse")
        words.save("words.hdf5")
        image = keras.Sequential([
            layers.Conv2D(1, 2, input_shape=(3, 3, 1), name="conv/1"),
            layers.UpSampling2D(interpolation="bilinear"),
        ])
        open("image.json", "w").write(image.to_json())
        image.save_weights("image.h5")
    """
    said, left = migrates(project, "1.15", {"main.py": main}, saving)
    text = project.workspace.read()
    assert left == [] and "Edited main.py." in said and "one more step of training" in said
    assert 'load_model("words.keras"' in text and 'open(stem + ".v3.json")' in text


def test_a_checkpoint_of_a_loop_goes_on_with_its_optimizer_and_counters(project):
    main = """
        import json
        import tensorflow as tf

        class Net(tf.keras.Model):
            def __init__(self):
                super().__init__()
                self.stages = [tf.keras.layers.Dense(3, activation="tanh") for _ in range(2)]

            def call(self, x):
                return self.stages[1](self.stages[0](x))

        def main():
            net, optimizer, x = Net(), tf.keras.optimizers.Adam(0.1), tf.eye(3)
            net(x)
            state = tf.train.Checkpoint(net=net, optimizer=optimizer, step=tf.Variable(0))
            manager = tf.train.CheckpointManager(state, "runs", 2)
            state.restore(manager.latest_checkpoint)
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(net(x) ** 2)
            weights = net.trainable_variables
            optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))
            state.step.assign_add(5)
            numbers = [net(x), state.step, state.save_counter]
            print("RESULT", json.dumps([value.numpy().tolist() for value in numbers]))
            return manager

        if __name__ == "__main__":
            main()
    """
    saving = "import main\nmain.main().save()\nmain.main().save()\n"
    said, left = migrates(project, "2.15", {"main.py": main}, saving)
    assert left == [] and "Converted runs/ckpt-2 to runs/ckpt-2.net.weights.h5." in said


def test_a_saved_model_with_a_layer_of_the_project_and_weights_that_are_trained_on(project):
    parts = """
        import tensorflow as tf

        class Scale(tf.keras.layers.Layer):
            def build(self, shape):
                self.by = self.add_weight(name="by", shape=(3,), initializer="random_normal")

            def call(self, x):
                return x * self.by
    """
    main = """
        import json
        import numpy as np
        from tensorflow import keras
        from parts import Scale

        x = np.eye(3, dtype="float32")
        def restored(optimizer=keras.optimizers.Adam()):
            model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3)])
            model.compile(optimizer, "mse")
            model.load_weights("weights/last")
            return model

        model = restored()
        model.train_on_batch(x, x)
        loaded = keras.models.load_model("net")
        print("RESULT", json.dumps([model.predict(x).tolist(), loaded.predict(x).tolist()]))
    """
    saving = """
        import numpy as np, tensorflow as tf
        from tensorflow import keras
        from parts import Scale
        model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3)])
        model.compile("adam", "mse")
        for _ in range(3):
            model.train_on_batch(np.eye(3), -np.eye(3))
        model.save_weights("weights/last")
        x = keras.Input((3,))
        keras.Model(x, tf.math.cumsum(Scale()(x), axis=1) + 1).save("net")
    """
    _, left = migrates(project, "2.4", {"main.py": main, "parts.py": parts}, saving)
    assert left == [] and '"weights/last.weights.h5"' in project.workspace.read()
