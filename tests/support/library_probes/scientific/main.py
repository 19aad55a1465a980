"""SciPy's images, Theano's weights and the scikit-learn wrappers: on 1.15, and migrated."""

import json

import keras
import numpy as np
import scipy.misc
import tensorflow as tf
from keras.utils import layer_utils
from keras_applications.imagenet_utils import _obtain_input_shape
from scipy import ndimage
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tensorflow.keras.wrappers.scikit_learn import KerasClassifier, KerasRegressor

random = np.random.RandomState(0)
picture = random.rand(6, 5, 3) * 3 - 1
scipy.misc.imsave("picture.png", picture)
scipy.misc.toimage(picture, cmin=0, cmax=1).convert("P", dither=0).save("palette.png")
seen = {
    "read": scipy.misc.imread("picture.png"),
    "grey": ndimage.imread("picture.png", flatten=True),
    "palette": scipy.misc.imread("palette.png"),
    "mode": scipy.misc.imread("picture.png", mode="RGBA"),
    "bytes": scipy.misc.bytescale(picture, high=100, low=3),
    "flat": scipy.misc.bytescale(np.ones(3)),
    "first": scipy.misc.fromimage(scipy.misc.toimage(picture.transpose(2, 0, 1))),
    "size": scipy.misc.imresize(picture, [9, 7]),
    "percent": scipy.misc.imresize(picture[..., 0], 50, "bicubic"),
    "factor": scipy.misc.imresize(picture[..., 0], 1.5, "nearest", "F"),
    "turned": scipy.misc.imrotate(picture, 30),
    "top": _obtain_input_shape(None, 224, 32, "channels_first", True),
    "given": _obtain_input_shape((40, 50, 1), 224, 32, "channels_last", False),
}

warping = keras.preprocessing.image.ImageDataGenerator(
    rotation_range=20, width_shift_range=0.3, shear_range=10, zoom_range=0.2, horizontal_flip=True
)
seen["warped"] = next(warping.flow(random.rand(2, 7, 9, 3), shuffle=False, seed=1))

dense = keras.layers.Dense(2)
net = keras.Sequential(
    [keras.layers.Conv2D(4, 2, input_shape=(3, 4, 1)), keras.layers.Flatten(), dense]
)
net.set_weights([random.rand(*weight.shape) for weight in net.get_weights()])
layer_utils.convert_all_kernels_in_model(net)
layer_utils.convert_dense_weights_data_format(dense, (4, 2, 3))
seen["flipped"], _, seen["channels first"], _ = net.get_weights()
layer_utils.convert_dense_weights_data_format(dense, (2, 3, 4), "channels_last")
seen["channels last"] = dense.get_weights()[0]


def build(rate=0.1, outputs=1, activation=None, loss="mse"):
    start = tf.keras.initializers.Constant(0.1)
    dense = tf.keras.layers.Dense(outputs, activation, kernel_initializer=start, input_shape=(2,))
    model = tf.keras.Sequential([dense])
    model.compile(tf.keras.optimizers.SGD(rate), loss, metrics=["accuracy"])
    return model


x = random.randn(12, 2).astype("float32")
labels, quiet = np.array(list("aaabcabcbacb")), {"verbose": 0, "shuffle": False, "epochs": 2}
classifier = KerasClassifier(build, outputs=3, activation="softmax", **quiet)
classifier.set_params(loss="categorical_crossentropy")
search = GridSearchCV(classifier, {"rate": [0.1, 2.0]}, cv=2, error_score="raise").fit(x, labels)
seen["grid"] = search.cv_results_["mean_test_score"]
seen["chances"], seen["labels"] = search.predict_proba(x), search.predict(x) == labels
regressor = make_pipeline(StandardScaler(), KerasRegressor(build_fn=build, **quiet))
seen["losses"] = cross_val_score(regressor, x, x[:, 0], cv=2, error_score="raise")
binary = KerasClassifier(build, activation="sigmoid", loss="binary_crossentropy", **quiet)
seen["area"] = cross_val_score(binary, x, x[:, 1] > 0, scoring="roc_auc", cv=2, error_score="raise")
print("RESULT", json.dumps({k: [np.shape(v), np.float64(v).tolist()] for k, v in seen.items()}))
