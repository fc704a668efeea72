"""One design: bind its inputs, evaluate it, diagnose it and check its `expect` lines."""
