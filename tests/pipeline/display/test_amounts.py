"""Formatting sizes with their standard errors."""

import pytest

from magicseeds.pipeline.display.amounts import format_size


@pytest.mark.parametrize(
    ("size", "error", "words"), [(337e3, 3.72e-4, "337 kB"), (337e3, 372, "337 ± 0.37 kB"), (4e9, 0.5e9, "4 ± 0.5 GB")]
)
def test_an_error_has_the_unit_of_its_figure(size, error, words):
    assert format_size(size, error) == words
