"""Times a training step with each fix that touches it, beside the same step without.

    make training-cost

The figures are CPU milliseconds, the least of several steps, and the peak of TensorFlow's memory.
"""

import gc
import os
import time

os.environ["TF_CPU_ALLOCATOR_USE_BFC"] = "true"  # The default allocator keeps no statistics.

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from codemods.support.keras2 import activations, capturing, freezing, masking, normalization
from codemods.support.keras2 import optimizers as old

STEPS = 10


def stack(shape, *parts, optimizer="sgd", model=keras.Model):
    inputs = outputs = keras.Input(shape)
    for part in parts:
        outputs = part(outputs)
    made = model(inputs, layers.Dense(1)(layers.Flatten()(outputs)))
    made.compile(optimizer, "mse")
    return made, np.random.rand(64, *shape)


def table(optimizer, rows=10**6, width=16, after=layers.GlobalAveragePooling1D, **options):
    model, _ = stack((50,), layers.Embedding(rows, width, **options), after(), optimizer=optimizer)
    return model, np.random.randint(0, rows, (64, 50))


def text(**options):
    return table("adam", 10_000, 128, lambda: layers.LSTM(128), **options)


def dense(optimizer="sgd", **options):
    parts = [layers.Dense(512, "relu") for _ in range(3)]
    return stack((512,), *parts, optimizer=optimizer, **options)


def images(norm=layers.BatchNormalization):
    return stack((16, 16, 3), layers.Conv2D(32, 3), norm(), layers.Conv2D(32, 3), norm())


def pooled(norm=layers.BatchNormalization):
    pool = layers.GlobalAveragePooling2D(keepdims=True)
    return stack((16, 16, 3), layers.Conv2D(32, 3), layers.Conv2D(32, 3), pool, norm())


def over_time(wrapper=layers.TimeDistributed):
    return stack((20, 128), wrapper(layers.Dense(128)))


def gates(**options):
    return stack((30, 64), layers.LSTM(128, **options))


def as_compiled():
    model, batch = dense()
    freezing.train_as_compiled(model)
    return model, batch


def penalty():
    return {"embeddings_regularizer": keras.regularizers.L2(0.0)}


FIXES = {
    "a million rows, L2(0.0)": (lambda: table("adam"), lambda: table("adam", **penalty())),
    "a million rows, LegacyAdam": (lambda: table("adam"), lambda: table(old.LegacyAdam())),
    "a million rows, LegacyRMSprop": (lambda: table("rmsprop"), lambda: table(old.LegacyRMSprop())),
    "a million rows, LegacyAdagrad": (lambda: table("adagrad"), lambda: table(old.LegacyAdagrad())),
    "a million rows, LegacyNadam": (lambda: table("nadam"), lambda: table(old.LegacyNadam())),
    "a million rows, LegacySGD": (lambda: table("sgd"), lambda: table(old.LegacySGD(decay=0.1))),
    "10,000 rows and an LSTM, L2(0.0)": (text, lambda: text(**penalty())),
    "Keras2RMSprop": (lambda: dense("rmsprop"), lambda: dense(old.Keras2RMSprop())),
    "DebiasedBatchNormalization": (
        images,
        lambda: images(normalization.DebiasedBatchNormalization),
    ),
    "BatchNormalization": (pooled, lambda: pooled(normalization.BatchNormalization)),
    "TimeDistributed": (over_time, lambda: over_time(masking.TimeDistributed)),
    "keras2_hard_sigmoid": (
        lambda: gates(recurrent_activation="hard_sigmoid"),
        lambda: gates(recurrent_activation=activations.keras2_hard_sigmoid),
    ),
    "CapturingModel": (dense, lambda: dense(model=capturing.CapturingModel)),
    "train_as_compiled": (dense, as_compiled),
}


def step(model, batch):
    tf.config.experimental.reset_memory_stats("CPU:0")
    held, start = tf.config.experimental.get_memory_info("CPU:0")["current"], time.process_time()
    model.train_on_batch(batch, np.zeros((len(batch), 1)))
    peak = tf.config.experimental.get_memory_info("CPU:0")["peak"]
    return (time.process_time() - start) * 1000, (peak - held) / 2**20


def main():
    print("| fix | ms without | ms with | change | MB without | MB with |")
    print("| --- " * 6 + "|")
    for name, makers in FIXES.items():
        sides = [make() for make in makers]
        # The sides take turns, so that other work on the machine weighs on both.
        rounds = [[step(*side) for side in sides] for _ in range(STEPS + 1)]
        (before, small), (after, large) = np.min(rounds[1:], axis=0)
        cells = (
            f"{before:.1f} | {after:.1f} | {after / before - 1:+.0%} | {small:.0f} | {large:.0f}"
        )
        print(f"| {name} | {cells} |", flush=True)
        del sides
        keras.backend.clear_session()
        gc.collect()


if __name__ == "__main__":
    main()
