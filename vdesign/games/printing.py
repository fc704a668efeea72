"""Figures as the cards print them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from vdesign.sheet.sheet import EMPTY, Table


def numeral(value: float | None) -> str:
    """Every digit, since a profile's figures are exact."""
    if value is None:
        return EMPTY
    return f"{value:,}" if isinstance(value, int) else f"{value:,.9f}".rstrip("0").rstrip(".")


def amount(value: float | None, unit: str) -> str | None:
    return None if value is None else f"{numeral(value)} {unit}"


def modifier(value: int | None) -> str:
    return f"{value:+}" if value else numeral(value)


def stretch(start: float, end: float | None) -> str:
    return f"{numeral(start)}+" if end is None else f"{numeral(start)}-{numeral(end)}"


def bands_table(bands: Mapping[str, Sequence[float]]) -> Table:
    header = [name.capitalize() for name in bands]
    return Table("Range bands (m)", header, [[stretch(*band) for band in bands.values()]])


def table(title: str, header: list[str], rows: list[list[str]]) -> Table:
    """A table without the columns in which no row has anything."""
    kept = [place for place in range(len(header)) if any(row[place] != EMPTY for row in rows)]
    if len(kept) == len(header):
        return Table(title, header, rows)
    return Table(title, [header[at] for at in kept], [[row[at] for at in kept] for row in rows])
