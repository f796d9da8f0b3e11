"""The starters in starters.json are those that the search finds."""

import json

import pytest

from magicseeds.core.magic import starters
from magicseeds.core.magic.starter_search import find_starter


@pytest.mark.parametrize("order", [14, 15, 18, 21, 22, 24, 26])
def test_the_search_finds_the_stored_starters(order):
    stored = json.loads(starters._FILE.read_text())[str(order)]["starter"]
    assert list(map(list, find_starter(order))) == stored
