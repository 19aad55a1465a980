from workspace import fixed


def test_the_backend_that_a_star_import_leaked_gets_an_import():
    assert "import backend as K\n" in fixed("from keras.regularizers import *\nK.mean(x)\n")


def test_a_module_that_the_backend_leaked():
    after = fixed("import keras.backend as K\nK.control_flow_ops.while_loop(c, b, [0])\n")
    assert after.endswith("tf.compat.v1.while_loop(c, b, [0])\n")


def test_a_private_module_that_the_backend_leaked_is_imported():
    assert fixed("import keras.backend as K\nK.tensor_array_ops.TensorArray(kind)\n") == (
        "from tensorflow.python.ops import tensor_array_ops\ntensor_array_ops.TensorArray(kind)\n"
    )
