"""Named data sets, users' files, and splits."""
