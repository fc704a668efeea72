"""What editors share: the formatter, a live session and completion data."""
