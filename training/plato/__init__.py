"""The PLATO-JDS generator."""
