"""Source text, diagnostics, names, numbers and the host: what every stage needs."""

VERSION = "0.3.0"
