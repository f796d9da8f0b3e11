"""The examples in the docstrings of core's public names."""

import doctest

import pytest

from magicseeds import core


@pytest.mark.parametrize("name", core.__all__)
def test_a_public_name_has_an_example_that_passes(name):
    names = {name: getattr(core, name) for name in core.__all__}
    example = doctest.DocTestParser().get_doctest(names[name].__doc__, names, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert failed == 0 < attempted
