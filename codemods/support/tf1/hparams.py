"""`contrib.training.HParams`."""

# mypy: allow-untyped-defs, allow-untyped-calls

import json
import numbers
import re


class HParams:
    """Named settings, as attributes. Each keeps the type of its first value."""

    def __init__(self, **kwargs):
        self._hparam_types = {}
        for name, value in kwargs.items():
            self.add_hparam(name, value)

    def add_hparam(self, name, value):
        if getattr(self, name, None) is not None:
            raise ValueError(f"Hyperparameter name is reserved: {name}")
        is_list = isinstance(value, (list, tuple))
        if is_list and not value:
            raise ValueError(f"Multi-valued hyperparameters cannot be empty: {name}")
        self._hparam_types[name] = type(value[0] if is_list else value), is_list
        setattr(self, name, value)

    def set_hparam(self, name, value):
        is_list = self._hparam_types[name][1]
        if is_list != isinstance(value, list):
            raise ValueError(f"{name} takes {'a list' if is_list else 'no list'}, not {value!r}")
        setattr(
            self, name, [self._cast(name, v) for v in value] if is_list else self._cast(name, value)
        )

    def _cast(self, name, value):
        kind = self._hparam_types[name][0]
        if kind in (type(value), type(None)):
            return value
        families = (str, bytes), numbers.Integral, numbers.Number
        is_foreign = any(issubclass(kind, f) and not isinstance(value, f) for f in families)
        if is_foreign or issubclass(kind, bool) != isinstance(value, bool):
            raise ValueError(f"{name} is of type {kind.__name__}, and cannot be {value!r}")
        return kind(value)

    def del_hparam(self, name):
        if hasattr(self, name):
            delattr(self, name)
            del self._hparam_types[name]

    def override_from_dict(self, values_dict):
        for name, value in values_dict.items():
            self.set_hparam(name, value)
        return self

    def set_from_map(self, values_map):
        return self.override_from_dict(values_map)

    def parse(self, values):
        """Override from text such as `rate=0.1,sizes=[8,4],scaled=false`."""
        setting = re.compile(r"([a-zA-Z][\w.]*)\s*=\s*(?:([^,\[]*)|\[([^\]]*)\])(?:$|,\s*)")
        found, position = {}, 0
        while position < len(values):
            match = setting.match(values, position)
            if not match:
                raise ValueError(f"Malformed hyperparameter value: {values[position:]}")
            (name, single, several), position = match.groups(), match.end()
            if name in found or name not in self._hparam_types:
                raise ValueError(f"Unknown or repeated hyperparameter: {name}")
            if several is None:
                found[name] = self._read(name, single)
            else:
                found[name] = [self._read(name, word) for word in re.findall("[^ ,]+", several)]
        return self.override_from_dict(found)

    def _read(self, name, text):
        kind = self._hparam_types[name][0]
        if kind is bool:
            return text in ("true", "True") or (text not in ("false", "False") and bool(int(text)))
        return kind(text)

    def parse_json(self, values_json):
        return self.override_from_dict(json.loads(values_json))

    def to_json(self, indent=None, separators=None, sort_keys=False):
        return json.dumps(self.values(), indent=indent, separators=separators, sort_keys=sort_keys)

    def values(self):
        return {name: getattr(self, name) for name in self._hparam_types}

    def get(self, key, default=None):
        return getattr(self, key) if key in self else default

    def __contains__(self, key):
        return key in self._hparam_types

    def __str__(self):
        return ",".join(f"{name}={value}" for name, value in self.values().items())

    def __repr__(self):
        return f"{type(self).__name__}({sorted(self.values().items())})"
