"""Many designs: imports, references and `like`."""
