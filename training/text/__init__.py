"""From text to tokens, vectors and n-grams."""
