"""The shapes and dtypes of data, and the pipelines that carry it."""
