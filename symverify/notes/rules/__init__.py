"""Named rules of evidence, one to a file. `notes.grade` says what their findings count for."""
