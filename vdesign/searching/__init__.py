"""Families, the search for their best members, and the recovery of a design from its figures."""
