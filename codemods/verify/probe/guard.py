"""Keeps the program's writes from harming the user's files.

A link in the scratch copy becomes a copy before it is written to. A file outside is kept first.
"""

from __future__ import annotations

import builtins
import glob
import io
import os
import shutil
import sys
from typing import Any, Callable

from .keeping import KEPT, Keeper
from .patching import ImportWatcher, bound, wrap
from .settings import Settings

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Guard:
    def __init__(self, settings: Settings) -> None:
        self.home = os.path.dirname(settings.scratch) + os.sep
        """It holds the copy of the project, and those of its neighbours."""
        self.keeper = Keeper(self.home + KEPT, settings.originals, settings.started)

    def install(self) -> None:
        if sys.version_info >= (3, 8):
            sys.addaudithook(self._audit)
        else:
            for module in (builtins, io):
                setattr(module, "open", _Unbound(self._opening, module.open))  # noqa: B010
            for name in ("remove", "unlink", "mkdir", "rename", "replace"):
                setattr(os, name, _Unbound(self._changing_folder, getattr(os, name)))
        wrap(shutil, "rmtree", self._removing_tree)
        ImportWatcher({"h5py", "sqlite3", "tensorflow"}, self._guard_native_writers)

    def detach(self, path: Any, with_contents: bool = True, is_checkpoint: bool = False) -> None:
        """Make ready for a write to a path."""
        if not isinstance(path, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(path))
        if not path.startswith(self.home):
            self.keeper.keep(path, is_checkpoint or os.path.basename(path) == "checkpoint")
            return
        self._unlink_folder(os.path.dirname(path))
        source = os.path.realpath(path)
        if with_contents and os.path.isfile(source) and not source.startswith(self.home):
            os.unlink(path)
            shutil.copy(source, path)

    def _unlink_folder(self, folder: str) -> None:
        if folder.startswith(self.home) and os.path.islink(folder):
            source = os.path.realpath(folder)
            os.unlink(folder)
            os.mkdir(folder)
            for name in os.listdir(source):
                os.symlink(os.path.join(source, name), os.path.join(folder, name))

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and args[2] & WRITING:
            if not (args[2] & os.O_APPEND and self._may_be_shared(args[0])):
                self.detach(args[0])
        elif event in ("os.remove", "os.mkdir", "os.rename"):
            for path in args[:2]:
                self.detach(path, with_contents=False)

    def _opening(self, original: Any, file: Any, mode: Any = "r", *args: Any, **kw: Any) -> Any:
        if set(mode or "") & set("wax+") and not ("a" in mode and self._may_be_shared(file)):
            self.detach(file)
        return original(file, mode, *args, **kw)

    def _may_be_shared(self, file: Any) -> bool:
        """Putting back a log or a database could take away what other programs have added."""
        path = "" if isinstance(file, int) else os.path.abspath(os.fsdecode(file))
        return not path.startswith((self.home, *self.keeper.originals))

    def _changing_folder(self, original: Any, *args: Any, **kwargs: Any) -> Any:
        for path in args[:2]:
            self.detach(path, with_contents=False)
        return original(*args, **kwargs)

    def _removing_tree(self, original: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        self._unlink_folder(os.path.abspath(os.fsdecode(path)))
        for folder, _, names in os.walk(os.fsdecode(path)):
            for name in names:
                self.detach(os.path.join(folder, name), with_contents=False)
        return original(path, *args, **kwargs)

    def _guard_native_writers(self, load: Callable[[], None], package: str) -> None:
        load()
        if package == "h5py":
            wrap(sys.modules["h5py"].File, "__init__", self._constructing)
        elif package == "sqlite3":
            wrap(sys.modules["sqlite3"], "connect", self._connecting)
        else:
            self._guard_tensorflow(sys.modules["tensorflow"].compat.v1)

    def _guard_tensorflow(self, tf: Any) -> None:
        files = sys.modules["tensorflow.python.lib.io.file_io"]
        native = getattr(files, "_pywrap_file_io", None) or files.pywrap_tensorflow
        wrap(files.FileIO, "__init__", self._gfile)
        wrap(native, "DeleteRecursively", self._removing_tree)
        for name in ("DeleteFile", "RenameFile", "CopyFile"):
            wrap(native, name, self._changing_folder)
        wrap(tf.io.TFRecordWriter, "__init__", self._writing)
        wrap(tf.train.Saver, "save", self._saving_session)
        wrap(sys.modules["tensorflow.python.ops.gen_io_ops"], "merge_v2_checkpoints", self._merging)

    def _saving_session(self, original: Any, *args: Any, **kwargs: Any) -> Any:
        call = bound(original, *args, **kwargs)
        prefix = str(call.arguments["save_path"]) if call else ""
        return self._checkpointing(prefix, lambda: original(*args, **kwargs))

    def _merging(self, original: Any, parts: Any, target: Any, *args: Any, **kwargs: Any) -> Any:
        prefix = target.numpy() if hasattr(target, "numpy") else target
        return self._checkpointing(prefix, lambda: original(parts, target, *args, **kwargs))

    def _checkpointing(self, prefix: Any, save: Callable[[], Any]) -> Any:
        """TensorFlow's own code writes these files, whose names start with the prefix."""
        if not (isinstance(prefix, (str, bytes)) and prefix):
            return save()
        pattern = glob.escape(os.path.abspath(os.fsdecode(prefix))) + "[.-]*"
        present = set(glob.glob(pattern))
        for path in present:
            self.detach(path, with_contents=False, is_checkpoint=True)
        try:
            return save()
        finally:
            for path in set(glob.glob(pattern)) - present:
                self.keeper.note_new(path)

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
        if not self._may_be_shared(database):
            self.detach(database)
        return original(database, *args, **kwargs)


class _Unbound:
    """Like a built-in function, and unlike ours, it does not become a method in a class."""

    def __init__(self, around: Callable[..., Any], original: Callable[..., Any]) -> None:
        self.around, self.original = around, original

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.around(self.original, *args, **kwargs)
