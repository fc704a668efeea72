"""The `vdesign` command: arguments in, and text and an exit status out."""
