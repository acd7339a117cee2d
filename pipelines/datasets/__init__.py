"""Getting questions and word vectors into a workspace."""
