"""The labelling tool: journal, server, page and study."""
