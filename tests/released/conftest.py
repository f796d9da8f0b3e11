import pytest

from released import record
from support import cli_json


@pytest.fixture(autouse=True)
def answer(monkeypatch):
    """`record.py` starts a process for each command, so that it suits any release. The tests need not."""

    def answer_here(command, *more):
        return cli_json(*command.split(), *more, cwd=record.HERE / "inputs")

    monkeypatch.setattr(record, "answer", answer_here)
    return answer_here
