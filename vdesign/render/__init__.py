"""Figures and diagnostics to text, one module for each output."""
