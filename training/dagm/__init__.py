"""DAGM: a policy chooses an act, and a generator writes a reply with it."""
