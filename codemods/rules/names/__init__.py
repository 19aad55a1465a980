"""Names and keywords that moved or are gone."""
