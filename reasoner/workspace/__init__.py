"""What is kept on disk, and its format."""
