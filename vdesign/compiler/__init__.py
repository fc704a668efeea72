"""Rule files to programs: select patches, apply them, check units, generate code."""
