"""The act classifier."""
