"""The stored count of order 10, and what the docs say of it."""

from magicseeds.pipeline import verify

from support import ROOT

RUN = ROOT / "results" / "order10"


def test_the_stored_run_is_sound():
    found = verify(RUN)
    assert found.ok, found.problems
