"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""


def without_loss(model):
    """The model, rid of its compiled loss. `compile` only ever replaces that with another."""
    model.loss = model._compile_loss = None
    return model
