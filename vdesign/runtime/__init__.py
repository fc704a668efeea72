"""Everything that running a compiled kind needs: its program, the core language and values."""
