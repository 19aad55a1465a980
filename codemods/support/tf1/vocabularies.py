"""`contrib.lookup`'s tables, and `contrib.learn`'s `VocabularyProcessor`."""

# mypy: allow-untyped-defs, allow-untyped-calls

import pickle
import re

import numpy as np
import tensorflow as tf
import tensorflow.compat.v1 as tf1


class HashTable(tf1.lookup.StaticHashTable):
    """`contrib.lookup.HashTable`."""

    def __init__(self, initializer, default_value, *, name=None):
        super().__init__(initializer, default_value, name)

    @property
    def init(self):
        return self.initializer


class BucketTable(tf1.lookup.StaticVocabularyTable):
    """A table that hashes unknown keys into further ids."""

    @property
    def init(self):
        return self.initializer


def index_table(initializer, buckets, default_value):
    return BucketTable(initializer, buckets) if buckets else HashTable(initializer, default_value)


def index_table_from_file(
    vocabulary_file=None,
    num_oov_buckets=0,
    vocab_size=None,
    default_value=-1,
    *,
    name=None,
    key_column_index=-2,
    value_column_index=-1,
    delimiter="\t",
):
    columns = tf.string, key_column_index, tf.int64, value_column_index
    lines = tf.lookup.TextFileInitializer(vocabulary_file, *columns, vocab_size, delimiter)
    return index_table(lines, num_oov_buckets, default_value)


def index_table_from_tensor(mapping, num_oov_buckets=0, default_value=-1, *, name=None):
    ids = tf.range(tf.size(mapping, tf.int64))
    pairs = tf.lookup.KeyValueTensorInitializer(mapping, ids, tf.string, tf.int64)
    return index_table(pairs, num_oov_buckets, default_value)


def index_to_string_table_from_file(
    vocabulary_file,
    vocab_size=None,
    default_value="UNK",
    name=None,
    key_column_index=-1,
    value_column_index=-2,
    delimiter="\t",
):
    columns = tf.int64, key_column_index, tf.string, value_column_index
    lines = tf.lookup.TextFileInitializer(vocabulary_file, *columns, vocab_size, delimiter)
    return HashTable(lines, default_value)


def index_to_string_table_from_tensor(mapping, default_value="UNK", name=None):
    ids = tf.range(tf.size(mapping, tf.int64))
    pairs = tf.lookup.KeyValueTensorInitializer(ids, mapping, tf.int64, tf.string)
    return HashTable(pairs, default_value)


def split_words(documents):
    """Words and acronyms, also where they are joined in CamelCase."""
    word = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z][a-z]+(?=[A-Z])|['\w-]+")
    return map(word.findall, documents)


class CategoricalVocabulary:
    """Numbers words as they come, from 1. Its attributes are those in old pickles."""

    def __init__(self, unknown_token="<UNK>", support_reverse=True):
        self._unknown_token, self._freeze = unknown_token, False
        self._freq = {}
        self._number([])

    def _number(self, words):
        self._reverse_mapping = [self._unknown_token, *words]
        self._mapping = {word: index for index, word in enumerate(self._reverse_mapping)}

    def __len__(self):
        return len(self._mapping)

    def freeze(self, freeze=True):
        self._freeze = freeze

    def get(self, category):
        if category not in self._mapping and not self._freeze:
            self._mapping[category] = len(self._mapping)
            self._reverse_mapping.append(category)
        return self._mapping.get(category, 0)

    def add(self, category, count=1):
        if self.get(category):
            self._freq[category] = self._freq.get(category, 0) + count

    def trim(self, min_frequency, max_frequency=-1):
        """Keep the words whose counts lie strictly between the two, most frequent first."""
        counts, most = self._freq, max_frequency if max_frequency > 0 else float("inf")
        words = sorted(counts, key=lambda word: (-counts[word], isinstance(word, str), word))
        self._freq = {word: counts[word] for word in words if min_frequency < counts[word] < most}
        self._number(self._freq)

    def reverse(self, class_id):
        return self._reverse_mapping[class_id]


class VocabularyProcessor:
    """`contrib.learn.preprocessing.VocabularyProcessor`: texts as padded rows of word ids."""

    def __init__(self, max_document_length, min_frequency=0, vocabulary=None, tokenizer_fn=None):
        self.max_document_length, self.min_frequency = max_document_length, min_frequency
        self.vocabulary_ = vocabulary or CategoricalVocabulary()
        self._tokenizer = tokenizer_fn or split_words

    def fit(self, raw_documents, unused_y=None):
        for words in self._tokenizer(raw_documents):
            for word in words:
                self.vocabulary_.add(word)
        if self.min_frequency > 0:
            self.vocabulary_.trim(self.min_frequency)
        self.vocabulary_.freeze()
        return self

    def fit_transform(self, raw_documents, unused_y=None):
        return self.fit(raw_documents).transform(raw_documents)

    def transform(self, raw_documents):
        for words in self._tokenizer(raw_documents):
            ids = [self.vocabulary_.get(word) for word in list(words)[: self.max_document_length]]
            yield np.array(ids + [0] * (self.max_document_length - len(ids)), np.int64)

    def reverse(self, documents):
        return (" ".join(map(self.vocabulary_.reverse, ids)) for ids in documents)

    def save(self, filename):
        with tf.io.gfile.GFile(filename, "wb") as file:
            file.write(pickle.dumps(self))

    @classmethod
    def restore(cls, filename):
        """This also reads what TensorFlow 1 saved."""
        successors = {
            "VocabularyProcessor": VocabularyProcessor,
            "CategoricalVocabulary": CategoricalVocabulary,
            "tokenizer": split_words,
        }

        class Reader(pickle.Unpickler):
            def find_class(self, module, name):
                is_gone = module.startswith("tensorflow") and name in successors
                return successors[name] if is_gone else super().find_class(module, name)

        with tf.io.gfile.GFile(filename, "rb") as file:
            return Reader(file).load()
