"""The labelling server, its page, and the study."""
