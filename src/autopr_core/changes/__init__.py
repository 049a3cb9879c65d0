"""What a branch changed: its files, their kinds, and the diff that a model may see."""
