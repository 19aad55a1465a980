"""What `fit` calls back: callbacks, metrics and losses."""
