"""Rules about whole files. Those that need no tree have no trigger: the engine applies them."""
