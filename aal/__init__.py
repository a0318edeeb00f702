"""Active learning that gets the best classifier per second of an annotator's attention."""
