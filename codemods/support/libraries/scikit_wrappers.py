"""The scikit-learn wrappers of Keras 2.

Keras 3's take no parameter of the model or of `fit` from a grid. SciKeras's score a regressor by
R² and not by its loss, and have a classifier's folds stratified.
"""

import inspect
from typing import Any

import keras
import numpy as np


class KerasEstimator:
    """Builds a model anew for each `fit`. A parameter goes to each function that takes it."""

    def __init__(self, build_fn: Any = None, **sk_params: Any) -> None:
        self.build_fn = build_fn
        self.sk_params: dict[str, Any] = {}
        self.set_params(**sk_params)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**self.sk_params, "build_fn": self.build_fn}

    def set_params(self, **params: Any) -> Any:
        takers: Any = (self.build_fn or self, keras.Model.fit, keras.Model.predict)
        known = {name for taker in takers for name in inspect.signature(taker).parameters}
        if unknown := params.keys() - known - {"nb_epoch", "workers", "use_multiprocessing"}:
            raise ValueError(f"neither the model nor its fit takes {', '.join(sorted(unknown))}")
        self.sk_params.update(params)
        return self

    def filter_sk_params(self, fn: Any, override: Any = None) -> dict[str, Any]:
        taken = inspect.signature(fn).parameters
        return {**{k: v for k, v in self.sk_params.items() if k in taken}, **(override or {})}

    def fit(self, x: Any, y: Any, **kwargs: Any) -> Any:
        build: Any = self.build_fn or self
        self.model = build(**self.filter_sk_params(build))
        options = self.filter_sk_params(keras.Model.fit, kwargs)
        return self.model.fit(x, self._targets(y), **options)

    def _targets(self, y: Any) -> Any:
        loss = self.model.loss
        is_one_hot = isinstance(loss, keras.losses.CategoricalCrossentropy) or (
            getattr(loss, "__name__", loss) == "categorical_crossentropy"
        )
        return keras.utils.to_categorical(y) if is_one_hot and np.ndim(y) != 2 else y

    def _outputs(self, x: Any, kwargs: Any) -> Any:
        return self.model.predict(x, **self.filter_sk_params(keras.Model.predict, kwargs))

    def _scores(self, x: Any, y: Any, kwargs: Any) -> Any:
        options = self.filter_sk_params(keras.Model.evaluate, kwargs)
        return self.model.evaluate(x, self._targets(y), return_dict=True, **options)

    def __sklearn_tags__(self) -> Any:
        from sklearn.base import BaseEstimator  # The wrappers also work without it.

        return BaseEstimator().__sklearn_tags__()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model")


class KerasClassifier(KerasEstimator):
    def fit(self, x: Any, y: Any, **kwargs: Any) -> Any:
        y = np.array(y)
        is_one_hot = y.ndim == 2 and y.shape[1] > 1
        self.classes_ = np.arange(y.shape[1]) if is_one_hot else np.unique(y)
        self.n_classes_ = len(self.classes_)
        return super().fit(x, y if is_one_hot else np.searchsorted(self.classes_, y), **kwargs)

    def predict(self, x: Any, **kwargs: Any) -> Any:
        chances = self._outputs(x, kwargs)
        chosen = chances.argmax(axis=-1) if chances.shape[-1] > 1 else (chances > 0.5).astype(int)
        return self.classes_[chosen]

    def predict_proba(self, x: Any, **kwargs: Any) -> Any:
        chances = self._outputs(x, kwargs)
        return np.hstack([1 - chances, chances]) if chances.shape[1] == 1 else chances

    def decision_function(self, x: Any) -> Any:
        """For scores such as `roc_auc`. Were this tagged a classifier, its folds would change."""
        chances = self.predict_proba(x)
        return chances[:, 1] if chances.shape[1] == 2 else chances

    def score(self, x: Any, y: Any, **kwargs: Any) -> Any:
        scores = self._scores(x, np.searchsorted(self.classes_, y), kwargs)
        if not scores.keys() & {"accuracy", "acc"}:
            raise ValueError('to be scored, the model must be compiled with metrics=["accuracy"]')
        return scores.get("accuracy", scores.get("acc"))


class KerasRegressor(KerasEstimator):
    def predict(self, x: Any, **kwargs: Any) -> Any:
        return np.squeeze(self._outputs(x, kwargs))

    def score(self, x: Any, y: Any, **kwargs: Any) -> Any:
        return -self._scores(x, y, kwargs)["loss"]
