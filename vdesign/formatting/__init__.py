"""The one canonical layout of `.wpn` files."""
