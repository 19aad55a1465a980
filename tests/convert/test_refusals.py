"""What `convert` says before it starts any TensorFlow."""

import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codemods.convert.old_files import HDF5_START, INDEX_END, opened
from codemods.errors import TfmodError
from codemods.examples import files_in
from codemods.sources.checkpoint_index import names_in_index


def hdf5(content, promised=0):
    return HDF5_START + bytes(32) + promised.to_bytes(8, "little") + content.ljust(64)


def archive(*names):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as made:
        for name in names:
            made.writestr(name, "{}")
    return data.getvalue()


MODEL = hdf5(b'layer_names keras_version\0002.4.0\0{"class_name": "Sequential"}\0')


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (hdf5(b"layer_names", promised=5000), "is truncated: it has 112 of 5,000 bytes"),
        (MODEL.replace(b"\r\n", b"\n"), "line ends were changed"),
        (hdf5(b"temperatures"), "holds no model or weights of Keras"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\n<!DOCTYPE html>", "a web page"),
        (b"\x80\x04}", "a pickle"),
        (archive("net/data.pkl"), "PyTorch"),
        (archive("config.json")[:-9], "truncated or damaged archive"),
        (MODEL.replace(b"2.4.0", b"3.1.0"), "written by Keras 3"),
        (hdf5(b"layer_names"), "holds only weights; say what builds the model"),
    ],
)
def test_a_file_that_cannot_be_converted_is_named_with_the_cause(content, cause, workspace):
    done = workspace.write({"net.h5": content}).run("convert", "net.h5")
    assert done.exit_code == 2 and "net.h5" in done.stderr and cause in done.stderr
    assert files_in(workspace.folder) == {"net.h5": content}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "net.keras exists"),
        (["-o", "net.h5", "--force"], "would change the old file"),
        (["-o", "new.h5"], "must end in .keras"),
        (["-o", "absent/new.keras"], "folder does not exist"),
        (["--model", "absent:build"], "no module of the project"),
        (["--model", "absent.json"], "does not exist"),
    ],
)
def test_nothing_is_overwritten_or_written_amiss(words, cause, workspace):
    files = {"net.h5": MODEL, "net.keras": b"mine"}
    done = workspace.write(files).run("convert", "net.h5", *words)
    assert done.exit_code == 2 and cause in done.stderr
    assert files_in(workspace.folder) == files


def test_a_checkpoint_needs_its_data(workspace):
    done = workspace.write({"w.index": b"OBJECT_GRAPH" + INDEX_END}).run("convert", "w")
    assert done.exit_code == 2 and "needs both w.index and w.data-*" in done.stderr


def test_a_project_whose_model_is_absent_is_not_done(workspace):
    done = workspace.write("import keras\nkeras.models.load_model('net')").run("convert")
    assert done.exit_code == 2 and "run `tfmod convert net`" in done.stdout


@given(st.sampled_from([b"", HDF5_START, b"PK\3\4", b'{"class_name": ']), st.binary())
def test_any_bytes_give_a_message(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "any.h5"
    path.write_bytes(start + rest)
    with pytest.raises(TfmodError, match=r"^any\.h5 "):
        opened(path, "any.h5")


@given(st.binary(max_size=200))
def test_a_damaged_index_does_not_raise(table):
    assert all(isinstance(name, str) for name in names_in_index(table + INDEX_END))
