"""All that is kept on disk: workspaces, saved models, checkpoints and the cache, and how old formats open."""
