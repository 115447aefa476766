"""The commands. Each module has a group of them, named `commands`."""
