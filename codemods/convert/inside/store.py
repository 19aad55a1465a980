"""Hands plain data, tuples and arrays from one runtime to the other, without pickle."""

from __future__ import annotations

import json
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self._numbers = folder, count()

    def put(self, array: Any) -> str:
        """Write an array now, so that a model's weights are never all in memory a second time."""
        name = f"{next(self._numbers)}.npy"
        np.save(self.folder / name, array, allow_pickle=False)
        return name

    def get(self, name: str) -> Any:
        return np.load(self.folder / name, allow_pickle=False)

    def write(self, data: Any) -> None:
        (self.folder / "model.json").write_text(json.dumps(self._plain(data)), encoding="utf-8")

    def read(self) -> Any:
        text = (self.folder / "model.json").read_text(encoding="utf-8")
        return json.loads(text, object_hook=self._revived)

    def _plain(self, data: Any) -> Any:
        if isinstance(data, np.ndarray) and data.dtype.kind in "OSU":
            return {"__texts__": self._plain(data.tolist())}
        if isinstance(data, np.ndarray):
            return {"__array__": self.put(data)}
        if isinstance(data, dict):
            return {key: self._plain(value) for key, value in data.items()}
        if isinstance(data, (list, tuple)):
            items = [self._plain(item) for item in data]
            return {"__tuple__": items} if isinstance(data, tuple) else items
        if isinstance(data, bytes):
            return data.decode()
        return data.item() if isinstance(data, np.generic) else data

    def _revived(self, data: dict[str, Any]) -> Any:
        if "__texts__" in data:
            return np.array(data["__texts__"], object)
        if "__array__" in data:
            return self.get(data["__array__"])
        return tuple(data["__tuple__"]) if "__tuple__" in data else data
