"""Turn tables and lines of prose into designs."""
