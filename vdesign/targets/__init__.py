"""One hit against armor: the exact odds, by the rules of rulebooks/targets.wpn."""
