"""Each module here has `probes(release)`. One with `COSTLY = True` runs only when it is named."""
