"""The runs of `autopr serve`: their states, how they are shown, and who may see them."""
