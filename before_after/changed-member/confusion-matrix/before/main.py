import json

from tensorflow import keras

curve = keras.metrics.AUC(num_thresholds=3)
curve.update_state([0, 0, 0, 1], [0.1, 0.2, 0.7, 0.9])
true_negatives = curve.variables[1]
print("RESULT", json.dumps(true_negatives.numpy().tolist()))
