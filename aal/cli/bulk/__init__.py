"""What `aal predict` does with files of any size."""
