import json

import tensorflow as tf

config = tf.estimator.RunConfig(
    save_checkpoints_steps=50, train_distribute=tf.distribute.MirroredStrategy()
)
print("RESULT", json.dumps([config.save_checkpoints_steps, config.save_checkpoints_secs]))
