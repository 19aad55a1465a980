"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import gzip
import os
import urllib.request
from typing import NamedTuple

import numpy as np
import tensorflow as tf


MNIST_URL = "https://storage.googleapis.com/cvdf-datasets/mnist/"


class Digits:
    """Images and their labels, which `next_batch` deals out in a new order every epoch."""

    def __init__(self, images, labels):
        self.images, self.labels, self.num_examples = images, labels, len(images)
        self.epochs_completed = self._dealt = 0

    def next_batch(self, batch_size, fake_data=False, shuffle=True):
        if fake_data:
            raise ValueError("fake_data is not supported")
        if shuffle and not self.epochs_completed and not self._dealt:
            self._shuffle()
        images, labels = self._deal(batch_size)
        if len(images) == batch_size:
            return images, labels
        self.epochs_completed, self._dealt = self.epochs_completed + 1, 0
        if shuffle:
            self._shuffle()
        more_images, more_labels = self._deal(batch_size - len(images))
        return np.concatenate([images, more_images]), np.concatenate([labels, more_labels])

    def _deal(self, count):
        part = slice(self._dealt, self._dealt + count)
        self._dealt += count
        return self.images[part], self.labels[part]

    def _shuffle(self):
        order = np.random.permutation(self.num_examples)
        self.images, self.labels = self.images[order], self.labels[order]


class DigitSets(NamedTuple):
    train: Digits
    validation: Digits
    test: Digits


def read_data_sets(
    train_dir, fake_data=False, one_hot=False, dtype=tf.float32, reshape=True, validation_size=5000,
    seed=None, source_url=MNIST_URL
):
    """Read the four MNIST files in a folder, after downloading those that it lacks."""
    if fake_data:
        raise ValueError("fake_data is not supported")

    def read(part):
        images = _idx_array(train_dir, f"{part}-images-idx3-ubyte.gz", source_url or MNIST_URL)
        labels = _idx_array(train_dir, f"{part}-labels-idx1-ubyte.gz", source_url or MNIST_URL)
        images = images.reshape(len(images), -1) if reshape else images[..., None]
        if tf.as_dtype(dtype) == tf.float32:
            images = images.astype("float32") * (1 / 255)
        return images, np.eye(10)[labels] if one_hot else labels

    (images, labels), test = read("train"), Digits(*read("t10k"))
    if not 0 <= validation_size <= len(images):
        raise ValueError(f"validation_size must be from 0 to {len(images)}, not {validation_size}")
    # The old reader seeded NumPy for the whole program, and later random numbers follow from that.
    graph_seed, own_seed = tf.compat.v1.get_seed(seed)
    np.random.seed(graph_seed if seed is None else own_seed)
    train = Digits(images[validation_size:], labels[validation_size:])
    return DigitSets(train, Digits(images[:validation_size], labels[:validation_size]), test)


def _idx_array(folder, name, url):
    path = os.path.join(folder, name)
    if not os.path.exists(path):
        os.makedirs(folder or ".", exist_ok=True)
        urllib.request.urlretrieve(url + name, path + ".part")
        os.replace(path + ".part", path)
    with gzip.open(path) as file:
        data = file.read()
    if data[:3] != b"\0\0\x08":
        raise ValueError(f"{path} is not an MNIST file")
    shape = np.frombuffer(data, ">u4", count=data[3], offset=4)
    return np.frombuffer(data, "uint8", offset=4 + shape.nbytes).reshape(shape)
