"""Keeps writes away from the user's files, where the scratch copy only links to them."""

from __future__ import annotations

import builtins
import io
import os
import shutil
import sys
from typing import Any, Callable

from .patching import ImportWatcher, wrap

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Guard:
    def __init__(self, scratch: str) -> None:
        self.scratch = scratch

    def install(self) -> None:
        if sys.version_info >= (3, 8):
            sys.addaudithook(self._audit)
        else:
            for module in (builtins, io):
                setattr(module, "open", _Unbound(self._opening, module.open))  # noqa: B010
            for name in ("remove", "unlink", "mkdir", "rename", "replace"):
                setattr(os, name, _Unbound(self._changing_folder, getattr(os, name)))
        ImportWatcher({"h5py", "sqlite3", "tensorflow"}, self._guard_native_writers)

    def detach(self, path: Any, with_contents: bool = True) -> None:
        """Turn the links on the way to a path into things of the scratch copy's own."""
        if not isinstance(path, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(path))
        if not path.startswith(self.scratch + os.sep):
            return
        folder = os.path.dirname(path)
        if os.path.islink(folder):
            source = os.path.realpath(folder)
            os.unlink(folder)
            os.mkdir(folder)
            for name in os.listdir(source):
                os.symlink(os.path.join(source, name), os.path.join(folder, name))
        source = os.path.realpath(path)
        if with_contents and os.path.isfile(source) and not source.startswith(self.scratch):
            os.unlink(path)
            shutil.copy(source, path)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and args[2] & WRITING:
            self.detach(args[0])
        elif event in ("os.remove", "os.mkdir", "os.rename"):
            for path in args[:2]:
                self.detach(path, with_contents=False)

    def _opening(self, original: Any, file: Any, mode: Any = "r", *args: Any, **kw: Any) -> Any:
        if set(mode or "") & set("wax+"):
            self.detach(file)
        return original(file, mode, *args, **kw)

    def _changing_folder(self, original: Any, *args: Any, **kwargs: Any) -> Any:
        for path in args[:2]:
            self.detach(path, with_contents=False)
        return original(*args, **kwargs)

    def _guard_native_writers(self, load: Callable[[], None], package: str) -> None:
        load()
        if package == "h5py":
            wrap(sys.modules["h5py"].File, "__init__", self._constructing)
        elif package == "sqlite3":
            wrap(sys.modules["sqlite3"], "connect", self._connecting)
        else:
            io_ = sys.modules["tensorflow"].compat.v1.io
            wrap(sys.modules["tensorflow.python.lib.io.file_io"].FileIO, "__init__", self._gfile)
            wrap(io_.TFRecordWriter, "__init__", self._writing)

    def _constructing(self, original: Any, file: Any, name: Any, *args: Any, **kw: Any) -> Any:
        if (args[0] if args else kw.get("mode", "r")) != "r":
            self.detach(name)
        return original(file, name, *args, **kw)

    def _gfile(self, original: Any, file: Any, name: Any, mode: str, *args: Any, **kw: Any) -> Any:
        if set(mode) & set("wa+"):
            self.detach(name)
        return original(file, name, mode, *args, **kw)

    def _writing(self, original: Any, writer: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        self.detach(path)
        return original(writer, path, *args, **kwargs)

    def _connecting(self, original: Any, database: Any, *args: Any, **kwargs: Any) -> Any:
        self.detach(database)
        return original(database, *args, **kwargs)


class _Unbound:
    """Like a built-in function, and unlike ours, it does not become a method in a class."""

    def __init__(self, around: Callable[..., Any], original: Callable[..., Any]) -> None:
        self.around, self.original = around, original

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.around(self.original, *args, **kwargs)
