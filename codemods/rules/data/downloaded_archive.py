"""`get_file` now unpacks an archive into a folder of its own, and returns that folder.

Keras 2 unpacked it beside the download. It returned the archive's path for `extract`, and for
`untar` the folder that it took the archive to hold. It also took a path for `fname`.
"""

import ast
import re
from collections.abc import Iterator

from codemods.edits import Quoted, code, drop_argument, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant, constants, may_be_true
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule

rule = Rule("downloaded-archive", __doc__)

PLAIN_NAME = re.compile(r"[^/\\]+")
PATH_MAKERS = ("os.path.join", "os.path.abspath", "os.path.expanduser", "os.path.realpath")


@rule.on_call("keras.utils.get_file")
def elsewhere(call: Call) -> Iterator[Finding]:
    switches, name = filter(None, map(call.argument, ("extract", "untar"))), call.argument("fname")
    func = call.node.func
    fix = Fix(replace(func, code("$support.get_file"))) if qualified(func) else None
    if any(map(may_be_true, switches)):
        if era_of(func).is_legacy:
            cause = "an archive is now unpacked into a folder of its own, which is returned"
            fix = unpacked_afterwards(call) or fix
            yield Finding(call, f"{cause}; look for its files there", fix, covers=[func])
    elif name and infer(name).may(is_path) and not era_of(func).is_current:
        message = "fname can no longer be a path; give its folder as cache_dir and cache_subdir"
        yield Finding(name, message, fix, covers=[func])


def unpacked_afterwards(call: Call) -> Fix | None:
    """Where the name is plain and the archive is always unpacked, Keras can do the download."""
    name = call.argument("fname")
    text = constant(name)
    switch, *others = filter(None, map(call.argument, ("extract", "untar", "archive_format")))
    if others or call.unpacks or not switch.keyword or constant(switch) is not True:
        return None
    if not (name and isinstance(text, str) and PLAIN_NAME.fullmatch(text)):
        return None
    edits, helper = [drop_argument(switch)], "unpacked"
    if switch.keyword == "untar":
        if not isinstance(name.node, ast.Constant):
            return None
        edits.append(replace(name, Quoted(f"{text.removesuffix('.tar.gz')}.tar.gz")))
        helper = "untarred"
    return Fix(*edits, replace(call, code(f"$support.{helper}({{call}})", call=call)))


def is_path(name: Value) -> bool:
    made = as_call(name)
    has_slash = any("/" in text for text in constants(name) if isinstance(text, str))
    return has_slash or bool(made and made.name in PATH_MAKERS)
