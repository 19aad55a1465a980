"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""


def _trainable_flags(layer):
    """Outer layers come first, because setting their flag sets those inside them too."""
    inner = [pair for sublayer in layer._layers for pair in _trainable_flags(sublayer)]
    return [(layer, layer.trainable), *inner]


def _set_trainable_flags(flags):
    for layer, trainable in flags:
        if layer.trainable != trainable:
            layer.trainable = trainable


def train_as_compiled(model):
    """Train the layers that are trainable now, until the next `compile`, as Keras 2 did."""
    compiled = _trainable_flags(model)
    model.make_train_function()
    train = model.train_function

    def train_function(batches):
        current = [(layer, layer.trainable) for layer, _ in compiled]
        _set_trainable_flags(compiled)
        try:
            return train(batches)
        finally:
            _set_trainable_flags(current)

    model.train_function = train_function
