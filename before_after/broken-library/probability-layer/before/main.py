import keras
import tensorflow_probability as tfp

model = keras.Sequential([keras.layers.Dense(2), tfp.layers.IndependentNormal(1)])
