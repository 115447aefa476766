"""Finding the header of a sheet, and which of its columns is what."""
