"""Studies: people rate models' replies and dialogues, or chat with models, without knowing which one speaks."""
