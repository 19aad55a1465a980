from workspace import fixed


def test_an_ordering_in_a_variable():
    after = fixed("import keras.backend as K\nK.set_image_dim_ordering(order)\n")
    assert 'set_image_data_format("channels_last" if order == "tf" else "channels_first")' in after
