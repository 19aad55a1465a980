import json

from tensorflow import keras

# Without a float dtype, sample weights are rounded down.
overlap = keras.metrics.MeanIoU(num_classes=2, dtype="float32")
overlap.update_state([0, 1, 1, 1], [0, 1, 0, 1], sample_weight=[0.5, 0.2, 0.7, 0.9])
print("RESULT", json.dumps(float(overlap.result())))
