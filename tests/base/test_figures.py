"""Figures print with three significant digits, but never lose a whole-number digit."""

from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vdesign.base.figures import figure


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.000368709, "0.000369"),
        (0.00001, "0.00001"),
        (1.36, "1.36"),
        (73.44, "73.4"),
        (99.96, "100"),
        (562.5, "563"),
        (8_452_514.5, "8,452,515"),
        (-562.5, "-563"),
        (133_600.0, "133,600"),
        (0.1 + 0.2, "0.3"),
        (-0.0, "0"),
        (2.4e14, "240,000,000,000,000"),
    ],
)
def test_examples(value, text):
    assert figure(value) == text


@given(st.integers(1, 10**7), st.integers(-14, 3))
def test_agrees_with_decimal_arithmetic(digits, exponent):
    value = Decimal(digits).scaleb(exponent)
    rounded = value.quantize(Decimal(1).scaleb(min(0, value.adjusted() - 2)), ROUND_HALF_UP)

    assert figure(float(value)) == f"{rounded.normalize():,f}"
