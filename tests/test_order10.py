"""The stored count of order 10, and what the docs say of it. A test that fails prints the text that belongs there."""

import re

import pytest

from magicseeds.pipeline import status, verify

from support import ROOT

RUN = ROOT / "results" / "order10"


@pytest.fixture(scope="module")
def run():
    return status(RUN)


def page(name):
    return (ROOT / name).read_text()


def table(*rows):
    head, *body = (
        "| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else cell for cell in row) + " |" for row in rows
    )
    return "\n".join([head, "| --- " * len(rows[0]) + "|", *body]) + "\n\n"


def progress_table(run):
    rows, units = run.to_arrow().to_pylist(), sum(pattern.units for pattern in run.patterns)
    [projected] = re.findall(
        r"The whole count, \*\*projected\*\* from them \| (\d+) core-hours", page("docs/benchmarks.md")
    )

    def line(name, patterns):
        numbers = [pattern.pattern for pattern in patterns]
        done, planned = sum(pattern.units_done for pattern in patterns), sum(pattern.units for pattern in patterns)
        spent = sum(row["seconds"] for row in rows if row["pattern"] in numbers) / 3600
        hours = (f"{hours:.1f}" for hours in (spent, int(projected) * done / units))
        return [name, f"{done:,} of {planned:,}", sum(pattern.partial_sum for pattern in patterns), *hours]

    head = ["Pattern", "Units finished", "Their exact sum", "Core-hours spent", "Projected for them"]
    return table(head, *(line(str(pattern.pattern), [pattern]) for pattern in run.patterns), line("All", run.patterns))


def classes_table(run):
    return table(["Filling", "Class size", "Normalized seeds with each filling", "Ways"], *run.fillings)


def headline(run):
    done, units = sum(pattern.units_done for pattern in run.patterns), sum(pattern.units for pattern in run.patterns)
    return f"It has finished {done:,} of its {units:,} units, and knows {len(run.fillings)} of the 67 classes"


def test_the_stored_run_is_sound():
    found = verify(RUN)
    assert found.ok, found.problems


@pytest.mark.parametrize(
    ("name", "figures"),
    [("docs/order10.md", progress_table), ("docs/order10.md", classes_table), ("README.md", headline)],
)
def test_the_docs_give_the_figures_of_the_stored_run(run, name, figures):
    assert figures(run) in page(name), f"{name} should have:\n{figures(run)}"


def test_the_status_leads_with_the_answer_and_says_what_is_not_checked(run):
    lines = str(run).splitlines()
    assert f"{run.partial_sum:,}" in lines[1]
    assert f"{len(run.fillings)} of the 67 classes" in str(run)
    assert f"For {sum(row.ways == 1 for row in run.fillings)} there is only one way" in str(run)
