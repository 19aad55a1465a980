"""Projects: whole files, eras and pins.

The rules that need no tree have no trigger: the engine applies them.
"""
