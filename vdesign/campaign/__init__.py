"""Guarding a catalog in git: lock files, differences between rules, and a first campaign."""
