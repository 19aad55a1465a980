"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""


def sibling_optimizer(optimizer):
    """An optimizer for another model, which shares this one's step count and learning rate."""
    sibling = optimizer.from_config(optimizer.get_config())
    for name in ("_iterations", "_learning_rate"):
        own, shared = getattr(sibling, name), getattr(optimizer, name)
        sibling._variables[:] = [shared if v is own else v for v in sibling._variables]
        vars(sibling)[name] = shared  # Plain assignment would track it a second time.
    return sibling
