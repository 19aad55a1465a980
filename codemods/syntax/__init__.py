"""One file's syntax tree: its scopes, and which binding each name reads."""
