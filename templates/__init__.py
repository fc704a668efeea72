"""Templates and styles. They lay out and do no arithmetic."""
