"""Studies in which people judge models: the order of presentation, the repetition test and the results."""
