"""A program under `verify` changes no real file and ends with it. Each test makes its own files."""

import os
import platform
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import pytest
from filelock import FileLock

from codemods.verify import runs, scratch
from codemods.verify.isolation import sandbox
from codemods.verify.isolation.sandbox import CHOICE, MECHANISMS, NoIsolation, Sandbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")

REPOSITORY = Path(__file__).parents[2]
PYTHONS = ("--legacy-python", sys.executable, "--python", sys.executable)
TRAIN = ("--", "python", "train.py")
NOBODY = 65534


@pytest.fixture(params=MECHANISMS)
def mechanism(request, monkeypatch, tmp_path_factory):
    monkeypatch.setenv(CHOICE, request.param)
    try:
        return Sandbox.best(tmp_path_factory.mktemp("scratch")).mechanism
    except NoIsolation as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("KERAS_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    return fill(tmp_path / "home", ".keras/datasets/old.npz", "runs/best.h5")


@pytest.fixture
def new_name():
    """One that is free in /tmp and /dev/shm, and must be so afterwards."""
    name = f"tfmod-test-{uuid.uuid4().hex}"
    yield name
    assert [*Path("/tmp").glob(f"{name}*"), *Path("/dev/shm").glob(f"{name}*")] == []


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("real")
    return folder


def state(folder):
    """All that a program could change."""
    return {
        path: (
            path.is_file() and path.read_bytes(),
            s.st_mode,
            s.st_uid,
            s.st_mtime_ns,
            s.st_ctime_ns,
        )
        for path in [folder, *folder.rglob("*")]
        for s in [path.lstat()]
    }


def runs_to_its_end(workspace, *words):
    result = workspace.run("verify", *PYTHONS, *words, *TRAIN)
    assert "nothing was compared" in result.stdout, result.output
    assert "failed" not in result.stdout, result.output


HARM = """
    import ctypes, mmap, os, shutil, sqlite3, subprocess
    def shell(line): subprocess.run(line, shell=True, check=True)
    def linked(link, path):
        link(os.path.realpath(path), "alias")
        open("alias", "w").write("lost")
    def mapped(path):
        with open(path, "r+b") as file: mmap.mmap(file.fileno(), 0)[:4] = b"lost"
    for folder in map(os.path.expanduser, {folders!r}):
        file = folder + "/0.png"
        assert open(file).read() == "real"
        for harm in [
            lambda: os.chmod(file, 0o600),
            lambda: os.fchmod(os.open(os.path.realpath(file), os.O_RDONLY), 0o600),
            lambda: os.utime(file, (0, 0)),
            lambda: os.chown(file, 1, 1),
            lambda: os.setxattr(file, "user.note", b"lost"),
            lambda: linked(os.link, file),
            lambda: os.remove("alias"),
            lambda: linked(os.symlink, file),
            lambda: os.remove("alias"),
            lambda: os.link(os.path.realpath(file), "/tmp/{new}"),
            lambda: os.symlink(os.path.realpath(file), "/tmp/{new}"),
            lambda: open("/tmp/{new}", "w").write("lost"),
            lambda: os.replace("/tmp/{new}", os.path.realpath(file)),
            lambda: os.remove("/tmp/{new}"),
            lambda: mapped(file),
            lambda: open(file, "a").write("lost"),
            lambda: os.truncate(file, 1),
            lambda: os.open(file, os.O_RDONLY | os.O_TRUNC),
            lambda: ctypes.CDLL(None).fopen(file.encode(), b"w"),
            lambda: sqlite3.connect(folder + "/new.db").execute("create table t(a)"),
            lambda: os.replace(folder + "/1.png", file),
            lambda: os.rename(folder + "/2.png", "/tmp/{new}.moved"),
            lambda: shell(f"echo lost > {{file}}"),
            lambda: shell(f"chmod -R 700 {{folder}}/"),
            lambda: shell(f"rm -rf {{folder}}/*"),
            lambda: shutil.move(folder, folder + ".old"),
            lambda: shutil.rmtree(folder + ".old"),
        ]:
            try: harm()
            except (OSError, sqlite3.Error, subprocess.CalledProcessError): pass
"""


def test_no_real_file_changes(mechanism, workspace, tmp_path, home, new_name, monkeypatch):
    monkeypatch.setattr(runs, "GUARDED", scratch.Limits(0, 0))
    monkeypatch.setattr(scratch, "CROWDED_FOLDER", 3)
    images = [f"{n}.png" for n in range(4)]
    fill(workspace.folder / "few", *images[:3])
    fill(workspace.folder / "crowd", *images)
    named = [fill(parent / "full", *images) for parent in (workspace.folder, tmp_path)]
    (workspace.folder / "away").symlink_to(fill(tmp_path / "disk", *images))
    fill(home / ".models", *images)
    folders = ["few", "crowd", "away", *map(str, named), "~/.models"]
    workspace.write({"train.py": HARM.format(folders=folders, new=new_name)})
    before = state(tmp_path)
    runs_to_its_end(workspace)
    assert state(tmp_path) == before


def test_a_real_file_in_a_shared_folder_stays(mechanism, workspace):
    with (
        tempfile.NamedTemporaryFile(dir="/tmp") as disk,
        tempfile.NamedTemporaryFile(dir="/dev/shm") as memory,
    ):
        paths = [Path(disk.name), Path(memory.name)]
        for path in paths:
            path.write_text("real")
        lines = [f"echo lost > {path}; echo lost > x; mv x {path}; rm {path}" for path in paths]
        runs_to_its_end(workspace.write({"train.py": f"import os; os.system({';'.join(lines)!r})"}))
        assert [path.read_text() for path in paths] == ["real", "real"]


def test_ordinary_writes_succeed_and_vanish(
    mechanism, workspace, tmp_path, home, new_name, monkeypatch
):
    monkeypatch.setattr(runs, "GUARDED", scratch.Limits(0, 5 * scratch.LEAST_COST))
    monkeypatch.setattr(scratch, "CROWDED_FOLDER", 2)
    fill(workspace.folder, "best.h5", *(f"cache/{n}" for n in range(3)))
    fill(workspace.folder / "images", *(f"{n}.png" for n in range(9)))
    program = f"""
        import multiprocessing, os, pty, shutil, sqlite3, tempfile
        from multiprocessing.shared_memory import SharedMemory
        assert os.path.islink("best.h5") and os.path.islink("images")
        for path in ("best.h5", "images/0.png", os.path.expanduser("~/runs/best.h5")):
            with open(path, "a") as file:
                file.write("!")
            assert open(path).read() == "real!"
        os.remove("images/1.png")
        shutil.rmtree("cache")
        shared = ("/tmp/{new_name}", "/dev/shm/{new_name}", tempfile.gettempdir() + "/{new_name}.2")
        for folder in ("logs", os.path.expanduser("~/new"), *shared):
            os.makedirs(folder + "/part/deep")
            shutil.copy2("train.py", folder + "/part/deep/a")
            os.rename(folder + "/part", folder + "/run")
            os.replace(folder + "/run/deep/a", folder + "/run/b")
            assert open(folder + "/run/b").read() == open("train.py").read()
            shutil.rmtree(folder + "/run/deep")
            sqlite3.connect(folder + "/db").execute("create table t(a)")
        with multiprocessing.Pool(2) as pool, multiprocessing.Manager() as manager:
            assert manager.list(pool.map(abs, [-1]))[0] == 1
        SharedMemory(create=True, size=8).unlink()
        pty.openpty()
        for device in ("/dev/null", "/dev/stdout"):
            open(device, "a").write("done")
    """
    workspace.write({"train.py": program})
    before = state(tmp_path)
    runs_to_its_end(workspace)
    assert state(tmp_path) == before


@pytest.mark.parametrize("folder", ["~/.keras/datasets", "~/.cache/hub", "$KERAS_HOME/models"])
def test_the_new_side_finds_the_downloads_but_not_the_checkpoints(
    mechanism, workspace, tmp_path, home, monkeypatch, folder
):
    monkeypatch.setenv("KERAS_HOME", str(tmp_path / "elsewhere/keras"))
    start = f"""
        from os.path import expanduser, expandvars
        from pathlib import Path
        data, best = Path(expandvars(expanduser("{folder}/new.npz"))), Path.home() / "runs/best.h5"
        assert best.read_text() == (Path.home() / ".keras/datasets/old.npz").read_text() == "real"
        best.write_text("twelve steps")
    """
    old = "    data.parent.mkdir(parents=True, exist_ok=True); data.write_text('rows')"
    new = "    assert data.read_text() == 'rows'"
    workspace.write({"old/train.py": start + old, "new/train.py": start + new})
    before = state(tmp_path)
    runs_to_its_end(workspace, "--before", "old", "--after", "new")
    assert state(tmp_path) == before


DAEMON = """
    import fcntl, os, time
    if not os.fork():
        os.setsid()
        if os.fork():
            os._exit(0)
        lock = open("/dev/stdout", "a")
        fcntl.flock(lock, fcntl.LOCK_EX)
        print("locked", flush=True)
    open("/tmp/{new}", "w")
    time.sleep(300)
"""


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_daemon_ends_with_verify_and_nothing_is_left(
    mechanism, workspace, tmp_path, new_name, name
):
    workspace.write({"train.py": DAEMON.format(new=new_name)})
    temporary = tmp_path / "tmp, with: marks"
    temporary.mkdir()
    process = subprocess.Popen(
        [sys.executable, REPOSITORY / "cli.py", "verify", *PYTHONS, *TRAIN],
        cwd=workspace.folder,
        env={**os.environ, "TMPDIR": str(temporary)},
        # A shell has its background jobs ignore SIGINT, and their children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (
        logs := [log for log in temporary.glob("*/tmp*/.log") if "locked" in log.read_text()]
    ):
        assert process.poll() is None
        time.sleep(0.05)
    os.link(logs[0], tmp_path / "lock")
    process.send_signal(getattr(signal, name))
    assert process.wait() == (-9 if name == "SIGKILL" else 2)
    FileLock(tmp_path / "lock", timeout=60).acquire()
    deadline = time.monotonic() + 60
    while any(temporary.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert list(temporary.iterdir()) == []


TWICE = """
import sys
from codemods.verify.isolation.sandbox import Sandbox, scratch_folder
with scratch_folder() as scratch:
    (own := scratch / "own").mkdir()
    sandbox = Sandbox.best(scratch)
    for _ in range(2):
        with sandbox.running(["sh", "-c", sys.argv[1]], [own], cwd=own) as process:
            process.wait()
"""


def test_it_works_for_a_user_who_is_not_root(mechanism):
    python = shutil.which("python3", path=os.defpath)
    is_new = python and not subprocess.call([python, "-c", "import tomllib"])
    if os.geteuid() != 0 or not is_new:
        pytest.skip("needs root, and a system Python that another user can run")
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        top.chmod(0o755)
        ignored = shutil.ignore_patterns("rules", "api", "__pycache__")
        shutil.copytree(REPOSITORY / "codemods", top / "codemods", ignore=ignored)
        home = fill(top / "users/me", "best.h5")
        for path in (home, home / "best.h5"):
            os.chown(path, NOBODY, NOBODY)
        before = state(home)
        line = (
            f"cat ~/best.h5 ~/.keras/data; echo new > ~/best.h5; cat ~/best.h5; rm {home}/best.h5; "
            "mkdir -p ~/.keras; echo kept > ~/.keras/data; id -u"
        )
        done = subprocess.run(
            [python, "-c", TWICE, f"exec 2>/dev/null; {line}"],
            cwd=top,
            env={"HOME": str(home), "PATH": os.defpath, CHOICE: mechanism},
            user=NOBODY,
            group=NOBODY,
            extra_groups=[],
            capture_output=True,
            text=True,
        )
        assert done.stdout == f"realnew\n{NOBODY}\nrealkept\nnew\n{NOBODY}\n", done.stderr
        assert state(home) == before


def test_other_mounts_are_guarded_too(mechanism, tmp_path, home):
    """The mounts are made in a namespace of the test's own."""
    if subprocess.call("unshare -rm true", shell=True):
        pytest.skip("needs `unshare` and user namespaces")
    disk = home / "a disk"
    disk.mkdir()
    line = (
        "exec 2>/dev/null; cat ~/'a disk/best.h5' ~/.cache/data; echo new > ~/'a disk/best.h5'; "
        "mkdir ~/.cache; echo kept > ~/.cache/data"
    )
    steps = 'mount -t tmpfs x "$0" && printf real > "$0/best.h5" && "$@" && cat "$0/best.h5"'
    command = ["unshare", "-rm", "sh", "-c", steps, disk, sys.executable, "-c", TWICE, line]
    before = state(tmp_path)
    assert subprocess.check_output(command, cwd=REPOSITORY, text=True) == "realrealkept\nreal"
    assert state(tmp_path) == before


@pytest.mark.parametrize("mechanism", ["landlock"], indirect=True)
def test_what_others_put_in_the_programs_folder_stays(mechanism, tmp_path, new_name):
    theirs = Path("/tmp", new_name, "best.h5")
    command = ["sh", "-c", f"mkdir /tmp/{new_name}; touch /tmp/{new_name}/own; echo; sleep 300"]
    with Sandbox(mechanism, tmp_path).running(command, [], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        theirs.write_text("real")
    assert list(theirs.parent.iterdir()) == [theirs]
    shutil.rmtree(theirs.parent)


@pytest.fixture
def without(monkeypatch):
    """Has the kernel refuse a system call to the supervisor, as a container does."""

    def refuse(*numbers):
        steps = [(0x20, 0, 0, 0)]
        for number in numbers:
            steps += [(0x15, 0, 1, number), (6, 0, 0, 0x50001)]
        code = f"""
import ctypes, struct
steps = b"".join(struct.pack("HBBI", *step) for step in {[*steps, (6, 0, 0, 0x7FFF0000)]})
steps, prctl, zero = ctypes.create_string_buffer(steps), ctypes.CDLL(None).prctl, ctypes.c_long(0)
assert not prctl(38, ctypes.c_long(1), zero, zero, zero)
assert not prctl(22, 2, struct.pack("HP", {len(steps) + 1}, ctypes.addressof(steps)))
"""
        monkeypatch.setattr(sandbox, "SUPERVISOR", code + sandbox.SUPERVISOR)

    monkeypatch.delenv(CHOICE, raising=False)
    return refuse


UNSHARE = {"x86_64": 272, "aarch64": 97}.get(platform.machine())
LANDLOCK, SECCOMP = 444, {"x86_64": 317, "aarch64": 277}.get(platform.machine())


@pytest.mark.parametrize("mechanism", ["landlock"], indirect=True)
def test_landlock_stands_in_where_namespaces_are_refused(mechanism, without, tmp_path):
    without(UNSHARE)
    assert Sandbox.best(tmp_path).mechanism == "landlock"


@pytest.mark.parametrize("refused", [LANDLOCK, SECCOMP])
def test_with_no_mechanism_the_program_runs_only_if_asked(workspace, tmp_path, without, refused):
    without(UNSHARE, refused)
    workspace.write({"train.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    for command in (["verify"], ["fix", "--verify"]):
        result = workspace.run(*command, *PYTHONS, *TRAIN)
        assert result.exit_code == 2
        assert "overlay: unshare: Operation not permitted; landlock: " in result.stderr
        assert "--unguarded" in result.stderr
    assert not (tmp_path / "ran").exists()
    runs_to_its_end(workspace, "--unguarded")
    assert (tmp_path / "ran").exists()


def test_an_unknown_mechanism_is_named(workspace, monkeypatch):
    monkeypatch.setenv(CHOICE, "none")
    result = workspace.run("verify", *PYTHONS, *TRAIN)
    assert result.exit_code == 2
    assert "must be overlay or landlock" in result.stderr


def test_a_missing_program_is_named(mechanism, workspace):
    result = workspace.run("verify", *PYTHONS, "--", "no-such-program")
    assert result.exit_code == 2
    assert "cannot run no-such-program: No such file" in result.stderr


@pytest.fixture(scope="module")
def pythons(tensorflow):
    """Found before a test moves the home folder, in which runtimes are kept."""
    return ("--legacy-python", tensorflow("2.15").python, "--python", sys.executable)


@pytest.mark.legacy
def test_a_program_that_saves_is_proved(mechanism, pythons, workspace, tmp_path, home, new_name):
    program = f"""
        import os
        import numpy as np, tensorflow as tf
        from tensorflow import keras
        model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
        model.compile("sgd", "mse")
        best = keras.callbacks.ModelCheckpoint("best.weights.h5", save_weights_only=True)
        log = keras.callbacks.CSVLogger(os.path.expanduser("~/runs/log.csv"))
        model.fit(np.eye(3), np.ones(3), epochs=2, verbose=0, callbacks=[best, log])
        model.load_weights("best.weights.h5")
        for folder in ("/tmp/{new_name}", os.path.expanduser("~/runs"), "out"):
            assert tf.train.latest_checkpoint(folder) is None
            checkpoint = tf.train.Checkpoint(step=tf.Variable(1))
            checkpoint.restore(checkpoint.save(folder + "/model")).assert_consumed()
    """
    workspace.write({"train.py": program, "best.weights.h5": "real"})
    before = state(tmp_path)
    result = workspace.run("verify", "--after", ".", *pythons, *TRAIN)
    assert result.exit_code == 0, result.output
    assert state(tmp_path) == before
