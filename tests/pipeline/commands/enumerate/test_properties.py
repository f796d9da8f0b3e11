"""The properties of a listing reproduce the published values."""

import pytest

from magicseeds.core.properties.registry import PROPERTIES
from magicseeds.pipeline import enumerate_seeds, verify

from support import published
from support.files import query_seeds

OF_CLASSES = {
    "normalized": "sum(class_size)",
    "all": "sum(class_size) * factorial(max(sqrt(length(square)))::int)",
    "main_classes": "count(distinct canonical)",
    "largest_main_class": "max(class_size)",
    "with_a_mate": "sum(class_size * (mates > 0)::int)",
    "main_classes_with_a_mate": "count_if(mates > 0)",
    "sum_of_mates": "sum(class_size * mates)",
    "most_mates": "max(mates)",
    "centrally_symmetric": "sum(class_size * centrally_symmetric::int)",
} | {
    f"{end}_{name}": f"{function}({name})"
    for end, function in (("most", "max"), ("fewest", "min"))
    for name in ("transversals", "diagonal_transversals", "intercalates")
}


@pytest.mark.parametrize("order", range(4, 8))
def test_aggregates_over_the_classes_match_the_published_values(tmp_path, order):
    result = enumerate_seeds(order, classes=True, properties=list(PROPERTIES), out=tmp_path)
    assert result.rows == published("main_classes", order)
    assert query_seeds(tmp_path, OF_CLASSES) == {name: published(name, order) for name in OF_CLASSES}
    assert verify(tmp_path, recompute=1).ok


@pytest.mark.parametrize("order", range(4, 8))
def test_properties_that_vary_within_a_class_match_the_published_counts(tmp_path, order):
    columns = {name: f"count_if({name})" for name in ("self_orthogonal", "pandiagonal")}
    enumerate_seeds(order, properties=list(columns), out=tmp_path)
    assert query_seeds(tmp_path, columns) == {name: published(name, order) for name in columns}
