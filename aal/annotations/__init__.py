"""What people have said: events, classes, votes and their merging into labels."""
