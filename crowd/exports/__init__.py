"""Taking a project's data elsewhere: exports, downloads and snapshots."""
