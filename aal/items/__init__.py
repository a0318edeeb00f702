"""The kinds of item, and what is shown of one."""
