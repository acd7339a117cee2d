"""Running a reader on examples, for training, scoring and asking alike."""
