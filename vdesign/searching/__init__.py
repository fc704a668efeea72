"""Designs with open inputs: families, and the search for their best members."""
