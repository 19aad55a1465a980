"""Names: those of modules, functions and keywords that moved or are gone."""
