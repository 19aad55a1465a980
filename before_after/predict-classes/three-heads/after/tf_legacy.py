"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""


def predict_classes(model, x, batch_size=32, verbose=0):
    """The likeliest class, or 0 and 1 where the model gives a single probability."""
    scores = model.predict(x, batch_size=batch_size, verbose=verbose)
    return scores.argmax(axis=-1) if scores.shape[-1] > 1 else (scores > 0.5).astype("int32")
