"""The process between tfmod and the command. It confines the command and ends all that is left.

It waits on its input, a pipe from tfmod: a byte tells it to stop, and an end of file that tfmod
was killed.
"""

import json
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from typing import NoReturn

from codemods.verify.isolation import landlock, overlay, seccomp
from codemods.verify.isolation.broker import Broker
from codemods.verify.isolation.linux import PR_SET_CHILD_SUBREAPER, die_with_parent, prctl
from codemods.verify.isolation.plan import CANNOT_START, Plan
from codemods.verify.isolation.trees import remove_tree

LIFELINE = 0
PAUSE = 0.02
"""Seconds between looks at whether the command has ended."""


def main() -> NoReturn:
    plan = Plan(**json.loads(sys.argv[1]))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        prctl(PR_SET_CHILD_SUBREAPER, 1)
        status = _under_overlay(plan) if plan.mechanism == "overlay" else _under_landlock(plan)
    except OSError as error:
        _give_up(error)
    finally:
        if select.select([LIFELINE], [], [], 0)[0] and not os.read(LIFELINE, 1):
            remove_tree(plan.scratch)
    sys.exit(status)


def _under_overlay(plan: Plan) -> int:
    overlay.enter_namespaces()
    if (init := os.fork()) == 0:
        _be_init(plan)
    try:
        return _watch(init)
    finally:
        _end_descendants()


def _be_init(plan: Plan) -> NoReturn:
    status = CANNOT_START
    try:
        die_with_parent()
        overlay.enter_view(plan)
        command = _start(plan, os.environ)
        status = _watch(command.pid)
    except OSError as error:
        _give_up(error)
    finally:
        os._exit(status)


def _under_landlock(plan: Plan) -> int:
    writable = [*plan.writable, plan.changes]
    rules = landlock.ruleset(writable)
    ours, theirs = socket.socketpair()

    def confine() -> None:
        try:
            die_with_parent()
            landlock.restrict(rules)
            socket.send_fds(theirs, [b"."], [seccomp.install()])
        except OSError as error:
            _give_up(error)

    with ExitStack() as ending:
        command = _start(plan, {**os.environ, **landlock.stand_ins(plan)}, confine)
        theirs.close()
        listeners = socket.recv_fds(ours, 1, 1)[1]
        broker = Broker(listeners[0], writable) if listeners else None
        if broker:
            ending.callback(broker.clean_up)
        ending.callback(_end_descendants)
        return _watch(command.pid, broker)


def _start(
    plan: Plan, environment: Mapping[str, str], confine: Callable[[], None] = lambda: None
) -> subprocess.Popen[bytes]:
    def prepare() -> None:
        confine()
        os.dup2(1, 2)  # Only now, so that a failure to confine reaches tfmod.

    try:
        return subprocess.Popen(
            plan.command,
            env=environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=prepare,
        )
    except OSError as error:
        raise OSError(f"cannot run {plan.command[0]}: {error.strerror}") from None


def _watch(child: int, broker: Broker | None = None) -> int:
    """The child's exit status, as a shell gives it."""
    poll = select.poll()
    for file in (LIFELINE, *([broker.listener] if broker else [])):
        poll.register(file, select.POLLIN)
    while LIFELINE not in (ready := dict(poll.poll(1000 * PAUSE))):
        if broker and ready.get(broker.listener, 0) & select.POLLIN:
            broker.answer()
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == child:
            code = os.waitstatus_to_exitcode(status)
            return code if code >= 0 else 128 - code
    return 128 + signal.SIGKILL


def _end_descendants() -> None:
    """Each orphan becomes a child of this process, so a daemon's turn comes too."""
    with suppress(ChildProcessError):
        while True:
            killed = [pid for pid in os.listdir("/proc") if pid.isdigit() and _kill_child(int(pid))]
            os.waitpid(-1, 0 if killed else os.WNOHANG)


def _kill_child(pid: int) -> bool:
    try:
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    os.kill(pid, signal.SIGKILL)
    return True


def _give_up(error: OSError) -> NoReturn:
    place = f"{error.filename}: " if error.filename else ""
    os.write(2, os.fsencode(f"{place}{error.strerror or error}"))
    os._exit(CANNOT_START)
