"""`ch trinity run`, from its words to its end."""
