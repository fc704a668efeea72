"""What a compiled kind is made of: its program, the core language and values."""
