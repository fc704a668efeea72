"""The derivation of a figure."""
