"""Writing corpora and tables as files for other tools."""
