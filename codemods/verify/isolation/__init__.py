"""Runs a command so that it can change no real file, and ends it when tfmod ends. Linux only.

`sandbox` is the way in. The rest runs in the supervisor's process, on the standard library alone.
"""
