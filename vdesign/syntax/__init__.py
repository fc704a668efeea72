"""Text to syntax: everything that touches the Lark grammar."""
