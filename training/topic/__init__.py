"""The topic discriminator."""
