import json

import tensorflow as tf

kinds = [tf.estimator.BoostedTreesClassifier, tf.estimator.BoostedTreesRegressor]
print("RESULT", json.dumps([kind.__name__ for kind in kinds]))
