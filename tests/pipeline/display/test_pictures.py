"""The pictures that `--plot` draws."""

import pytest
from matplotlib import rc_context
from matplotlib.image import imread

from magicseeds.pipeline import inspect, loubere, magic

from support import cli_here

LO_SHU = "8 1 6\n3 5 7\n4 9 2\n"


def texts_drawn(path, draw):
    with rc_context({"svg.fonttype": "none"}):
        result = draw(path)
    return result, [part.rpartition(">")[2] for part in path.read_text().split("</text>")[:-1]]


def test_a_picture_has_the_square_and_its_seeds(tmp_path):
    built, texts = texts_drawn(tmp_path / "5.svg", lambda path: magic(5, where="pandiagonal", plot=path))
    assert [int(text) for text in texts if text.isdigit()] == [*built.rows.ravel(), *built.seeds.ravel()]
    assert {"Seed A", "Seed B", "Pandiagonal magic square of order 5"} <= set(texts)


def test_a_picture_of_your_own_square(tmp_path):
    _, texts = texts_drawn(tmp_path / "own.svg", lambda path: inspect([[10**18, None], [-3, 7]], plot=path))
    assert texts == [str(10**18), "-3", "7", "Square of order 2"]


@pytest.mark.parametrize("draw", [loubere, lambda *order, **flags: magic(*order, method="siamese", **flags)])
def test_each_stage_adds_one_loop(tmp_path, draw):
    _, texts = texts_drawn(tmp_path / "3.svg", lambda path: draw(3, plot=path, stages=True))
    assert [text for text in texts if " to " in text] == ["1 to 3", "4 to 6", "7 to 9"]
    assert [texts.count(str(number)) for number in range(1, 10)] == [3, 3, 3, 2, 2, 2, 1, 1, 1]


def test_the_kinds_of_picture_file(tmp_path):
    for name in ("a.png", "a.pdf", "a.png"):
        cli_here("magic", 102, "--plot", tmp_path / name)
    assert imread(tmp_path / "a.png").std() > 0
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("magic 5 --plot mine.png", "no checksum of ours"),
        ("inspect one.txt --plot mine.png", "no checksum of ours"),
        ("magic 5 --sample 2 --plot new.png", "one square"),
        ("inspect two.txt --plot new.png", "line 5 is a second"),
        ("magic 5 --stages", "--plot"),
        ("magic 8 --plot new.png --stages", "--method siamese"),
        ("magic 5 --method siamese --seed 3 --plot new.png --stages", "no --seed"),
        ("loubere 23 --plot new.png --stages", "past the limit"),
    ],
)
def test_refused_pictures(tmp_path, words, cause):
    files = {"mine.png": "mine", "one.txt": LO_SHU, "two.txt": f"{LO_SHU}\n{LO_SHU}"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = cli_here(*words.split(), cwd=tmp_path, status=2)
    assert cause in done.stderr.splitlines()[-1]
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == files
