"""Designs to figures: resolve names, read inputs, run the programs, judge the result."""
