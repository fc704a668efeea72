"""`SHIPPED`, under its former name."""

from vdesign.base.source import SHIPPED

__all__ = ["SHIPPED"]
