"""Weapon profiles of games other than GURPS."""
