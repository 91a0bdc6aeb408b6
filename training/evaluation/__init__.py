"""Comparing generators on the same replies, word vectors and repetition test."""
