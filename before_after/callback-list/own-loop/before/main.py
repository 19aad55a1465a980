import json

from tensorflow import keras

callbacks = keras.callbacks.CallbackList([keras.callbacks.TerminateOnNaN()])
model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
callbacks.set_model(model)
callbacks.on_train_batch_end(0, {"loss": float("nan")})
callbacks.on_train_end()
print("RESULT", json.dumps(model.stop_training))
