import tensorflow as tf

from data import tides
from model import forecaster

model = forecaster()
optimizer = tf.keras.optimizers.legacy.Adam(lr=0.02, decay=1e-2)
model.compile(optimizer, loss="mse", metrics="mae")
model.fit(tides(512), epochs=8, verbose=0)
loss, error = model.evaluate(tides(128), verbose=0)
print(f"TensorFlow {tf.__version__}: the forecast is off by {error:.2f} m")
