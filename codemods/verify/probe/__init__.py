"""Watches a program from inside its own process.

It runs on Python 3.7 and on every TensorFlow since 1.15, and imports nothing else of tfmod.
`startup/` holds the files that those Pythons are pointed at.
"""
