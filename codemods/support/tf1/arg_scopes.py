"""contrib's `arg_scope`: default arguments for a block of calls."""

# mypy: allow-untyped-defs, allow-untyped-calls

import functools
import threading
from contextlib import contextmanager


def open_arg_scopes():
    """The open scopes. They hang on the main thread, so that copies of this module share them."""
    return vars(threading.main_thread()).setdefault("tf_legacy_arg_scopes", [{}])


def current_arg_scope():
    return open_arg_scopes()[-1]


def add_arg_scope(func, *, name=None):
    """Let `arg_scope` give arguments to a function, which with a name counts as a new one."""
    key, name = func, name or func.__name__
    is_prefixed = func.__name__.startswith("legacy_")
    if func.__module__ == __name__ and (__name__ != "__main__" or is_prefixed):
        # Ours go by name, which is the same in each copy, but for the prefix that a notebook adds.
        key = name = name.removeprefix("legacy_")

    @functools.wraps(func)
    def with_defaults(*args, **kwargs):
        return func(*args, **{**current_arg_scope().get(key, {}), **kwargs})

    with_defaults.__name__ = name
    vars(with_defaults)["arg_scope_key"] = key
    return with_defaults


def has_arg_scope(func):
    return hasattr(func, "arg_scope_key")


@contextmanager
def arg_scope(list_ops_or_scope, **kwargs):
    """Give these functions default arguments, or go back into a scope that was kept."""
    if isinstance(list_ops_or_scope, dict):
        if kwargs:
            raise ValueError("a kept arg_scope takes no further arguments")
        scope = dict(list_ops_or_scope)
    else:
        scope = dict(current_arg_scope())
        for function in list_ops_or_scope:
            if not has_arg_scope(function):
                raise ValueError(f"{function} is not decorated with add_arg_scope")
            scope[function.arg_scope_key] = {**scope.get(function.arg_scope_key, {}), **kwargs}
    open_arg_scopes().append(scope)
    try:
        yield scope
    finally:
        open_arg_scopes().pop()
