"""Feature columns as the first layer of a Keras model."""

from typing import Any

import keras
import tensorflow as tf
from tensorflow.python.feature_column.feature_column_v2 import FeatureTransformationCache
from tensorflow.python.feature_column.serialization import (
    deserialize_feature_columns,
    serialize_feature_columns,
)


class ColumnState:
    """Where the columns keep their embeddings and their vocabularies."""

    def __init__(self, layer: Any) -> None:
        self.layer = layer
        self.kept: dict[Any, Any] = {}

    def create_variable(
        self, column: Any, name: str, shape: Any, initializer: Any, trainable: bool, **_: Any
    ) -> None:
        self.kept[column.name, name] = self.layer.add_weight(
            shape=tuple(shape),
            initializer=lambda shape, dtype: initializer(shape, dtype=tf.as_dtype(dtype)),
            trainable=trainable,
            name=f"{column.name}_{name}".replace("/", "_"),
        )

    def get_variable(self, column: Any, name: str) -> Any:
        return self.kept[column.name, name].value

    def add_resource(self, column: Any, name: str, resource: Any) -> None:
        self.kept[column.name, name] = resource
        self.layer.tables.append(resource)  # So that an export holds it.

    def has_resource(self, column: Any, name: str) -> bool:
        return (column.name, name) in self.kept

    def get_resource(self, column: Any, name: str) -> Any:
        return self.kept[column.name, name]


@keras.saving.register_keras_serializable("tf_legacy")
class DenseFeatures(keras.layers.Layer):
    """Joins the columns of a dict of features, in the order of their names."""

    def __init__(
        self, feature_columns: Any, trainable: bool = True, name: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(trainable=trainable, name=name, **kwargs)
        is_one = hasattr(feature_columns, "name")
        columns = sorted([feature_columns] if is_one else feature_columns, key=lambda c: c.name)
        # Keras would take the columns apart, since they are tuples.
        self.__dict__.update(columns=columns, state=ColumnState(self))
        self.tables: list[Any] = []
        for column in columns:
            column.create_state(self.state)
        self.built = True

    def call(self, features: Any) -> Any:
        cache = FeatureTransformationCache(features)
        parts = (column.get_dense_tensor(cache, self.state) for column in self.columns)
        rows = zip(parts, self.widths(), strict=True)
        return tf.concat([tf.reshape(x, [tf.shape(x)[0], width]) for x, width in rows], axis=-1)

    def widths(self) -> list[int]:
        return [column.variable_shape.num_elements() for column in self.columns]

    def compute_output_spec(self, features: Any) -> Any:
        return keras.KerasTensor((None, sum(self.widths())))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "feature_columns": serialize_feature_columns(self.columns)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        columns = deserialize_feature_columns(config["feature_columns"])
        return cls(**{**config, "feature_columns": columns})
