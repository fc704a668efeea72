"""The local browser workbench."""
