"""Gets the commit of a proposal onto GitHub: a person's own branch, or a patch as a new commit."""
