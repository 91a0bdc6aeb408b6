"""Scoring how well a reply fits its context."""
