"""What `keras.backend` can no longer do."""
