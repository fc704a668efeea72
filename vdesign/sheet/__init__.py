"""Designs as typed cells and tables, ready for any format."""
