"""Source text, diagnostics, names, numbers and the host: what every stage needs."""
