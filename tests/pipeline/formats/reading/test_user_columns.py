"""`analyse` preserves every row and column of a user's table, or refuses it with the cause."""

import csv
import gzip
import html
import io
import json
import subprocess
import sys
from random import Random
from urllib.parse import quote

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from magicseeds.core import from_string, to_string
from magicseeds.pipeline import InputError, analyse, inspect

from support import DATA, cli_here, messages, random_seeds, refusal
from support.squares import PAIR

CASES = json.loads((DATA / "tables" / "expected.json").read_text())
NAMES = [
    *("id", "#", "# of tries", "who; when; why", "a, b", 'the "best"', "Square", "square 2", "Größe", "x", "y", "7"),
    *("position", "intercalates", "source_position", "two\nlines", "a|b", "=A1", "<b>", "Total", "run_1", "tab\there"),
]
VALUES = [
    *("", "007", "17", "1.50", "1e5", "1056183768592948", "true", "NA", "-", "Total", "square", "# no comment", "% x"),
    *("Müller", "São Paulo", "€5 – naïve", "a,b", "a;b", "a|b", 'say "no"', '"', "it's", "=1+1", "x,=1+1,y", "a\\b"),
    *(" padded ", "two  spaces", "two\nlines", "a\tb", "<td>1</td>", "R&D", "--!>", "[1, 2]", "1 2 3 4", "2026-01-02"),
    *("\\begin{array}", "a/b=c", "100%25", "0312213030211203"),
]
OTHER_SCRIPTS = ["Ватутин", "魔方陣です", "👩‍🎨"]


def kept_columns(source, **options):
    """Returns the columns that `analyse` kept, under the names that they were given."""
    columns = analyse(source, properties="intercalates", **options).to_arrow().to_pydict()
    del columns["position"], columns["intercalates"]
    return columns


@pytest.mark.parametrize("name", CASES)
def test_the_sample_tables(name):
    try:
        found = kept_columns(DATA / "tables" / name)
    except InputError as error:
        assert CASES[name]["may_refuse"], error
        assert {"uncalculated.xlsx": "cell B2: its formula", "types_differ": "Field code has incompatible"}[
            name
        ] in str(error)
        return
    assert {key: list(map(str, found[key])) for key in CASES[name]["columns"]} == CASES[name]["columns"]


def as_csv(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **dialect).writerows(rows)
    return text.getvalue()


def with_title(rows, rng):
    title = rng.choice([[], [["Seeds of week 35"], []], [["Exported", "2026-01-02"], ["Square"], ["# by hand"]]])
    return [row + [""] * (len(rows[0]) - len(row)) for row in title] + rows


def save_csv(path, rows, rng):
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    text = as_csv(
        with_title(rows, rng), rng.choice(",;\t|"), lineterminator=rng.choice(["\n", "\r\n"]), quoting=quoting
    )
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"]
    content = text.encode(
        rng.choice(encodings if any(word in text for word in OTHER_SCRIPTS) else [*encodings, "cp1252"])
    )
    path.write_bytes(rng.choice([bytes, gzip.compress])(content))


def save_xlsx(path, rows, rng):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("About").write(0, 0, "Some notes")
        sheet, margin = book.add_worksheet(), rng.randrange(3)
        for r, row in enumerate(with_title(rows, rng), margin):
            for c, text in enumerate(row, margin):
                is_number = text in ("17", "1056183768592948")
                sheet.write_number(r, c, int(text)) if is_number else sheet.write_string(r, c, text)


def save_html(path, rows, rng):
    end, encoding = rng.choice(["", "</td>"]), rng.choice(["utf-8", "windows-1251", "shift_jis"])
    cells = ("".join(f"<td><font size=2>{html.escape(text)}{end}" for text in row) for row in with_title(rows, rng))
    page = f"<meta charset={encoding}><table><tr>{'<tr>'.join(cells)}"
    path.write_bytes(page.encode(encoding, "xmlcharrefreplace"))


def as_table(rows):
    return pa.table(list(zip(*rows[1:], strict=True)), rows[0])


def save_folder(path, rows, rng):
    """Writes a file for each row. The last column is in the name of its folder, unless it holds the squares."""
    key = rows[0][-1]
    for number, row in enumerate(rows[1:]):
        folder = path / f"{number}" if key == "square" else path / f"{quote(key, '')}={quote(row[-1], '')}"
        folder.mkdir(parents=True, exist_ok=True)
        table = as_table([rows[0], row]).drop_columns([] if key == "square" else [key])
        pq.write_table(table, path / f"{number}.PARQUET" if key == "square" else folder / f"{number}.parq")


CONTAINERS = {
    "csv": save_csv,
    "xlsx": save_xlsx,
    "html": save_html,
    "parquet": lambda path, rows, rng: pq.write_table(as_table(rows), path),
    "folder": save_folder,
    "arrow": lambda path, rows, rng: as_table(rows),
    "pandas": lambda path, rows, rng: as_table(rows).to_pandas().set_index(rng.choice(rows[0])),
    "polars": lambda path, rows, rng: pl.DataFrame(as_table(rows)),
}


def random_table(rng, seeds):
    names, values = rng.sample(NAMES, rng.randint(1, 5)), VALUES + OTHER_SCRIPTS * rng.randrange(2)
    names.insert(rng.randint(0, len(names)), "square")
    spelled = rng.choice([str, lambda seed: str(from_string(seed).tolist()), lambda seed: str(from_string(seed))])
    squares = rng.sample(seeds, rng.randint(1, 6))
    rows = [[spelled(seed) if name == "square" else rng.choice(values) for name in names] for seed in squares]
    return [names, *rows], squares


@pytest.mark.parametrize("container", CONTAINERS)
def test_random_tables_round_trip(tmp_path, container):
    rng, seeds = Random(container), to_string(random_seeds(7, 20))
    shown = (lambda text: " ".join(text.split())) if container == "html" else str  # as a browser shows it
    for number in range(60):
        rows, squares = random_table(rng, seeds)
        source = CONTAINERS[container](path := tmp_path / f"table-{number}", rows, rng)
        found = kept_columns(path if source is None else source)
        expected = {shown(name): list(map(shown, values)) for name, *values in zip(*rows, strict=True)}
        expected["square"] = squares
        for name in ("intercalates", "position"):
            if name in expected:
                free = "source_" * (1 + (f"source_{name}" in expected)) + name
                expected[free] = expected.pop(name)
        in_any_order = sorted if container == "folder" else list
        assert found.keys() == expected.keys(), rows
        assert in_any_order(zip(*map(found.get, expected), strict=True)) == in_any_order(
            zip(*expected.values(), strict=True)
        ), rows


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("# square,note\n{},a\n{},b\n", {"note": ["a", "b"]}),
        ("sep=;\nx;y;square\n1;2;{}\n3;4;{}\n", {"x": ["1", "3"], "y": ["2", "4"]}),
        ("a,b,c\n1,{},2\n3,{},4\n", {"a": ["1", "3"], "c": ["2", "4"]}),
        ('square, note\n{}, "a, b"\n{}, c\n', {"note": ["a, b", "c"]}),
        ("square,note\n{},a, b\n{}\n", {"note": ["a, b", ""]}),
        ("| square | note |\n|---|---|\n| {} | a  |\n| {} | bc |\n", {"note": ["a", "bc"]}),
        ("name,square\nTotal,{}\nSum,{}\nTotal,\n", {"name": ["Total", "Sum"]}),
        (
            "square,a,a,a_3,\n{},1,2,3,4\n{},5,6,7,\n",
            {"a": ["1", "5"], "a_3_3": ["2", "6"], "a_3": ["3", "7"], "column_5": ["4", ""]},
        ),
    ],
)
def test_variant_spellings_of_headers(tmp_path, text, columns):
    (file := tmp_path / "a.csv").write_text(text.format(*PAIR))
    assert kept_columns(file) == {"square": PAIR, **columns}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"note,square,site\na, b,{PAIR[0]},c\nd,{PAIR[1]},e\n".encode(), "line 2: it has more fields"),
        (f'square,size\n{PAIR[0]},"5" wide\n'.encode(), "line 2: a quote opens here"),
        (f"square,square\n{PAIR[0]},{PAIR[1]}\n".encode(), "choose square or square_2"),
        (f"Square,SQUARE\n{PAIR[0]},{PAIR[1]}\n".encode(), "choose Square or SQUARE"),
        (("square,note,\n" + f"{PAIR[0]},a,\n" * 2500 + f"{PAIR[0]},a,late\n").encode(), "give column 3 a name"),
        (f"square;name\n{PAIR[0]};Ватутин\n".encode("cp1251"), "line 2: its encoding is unknown"),
        (f"square;名前\n{PAIR[0]};a\n".encode("gbk"), "line 1: its encoding is unknown"),
        (f"<table><tr><td>square<td>name<tr><td>{PAIR[0]}<td>Müller".encode("cp1252"), "its encoding is unknown"),
    ],
    ids=range(8),
)
def test_what_cannot_be_kept_is_refused_by_name(tmp_path, content, cause):
    (file := tmp_path / "table").write_bytes(content)
    assert cause in refusal("analyse", file, "--with", "mates")


@pytest.mark.parametrize("layout", ["square;name\n{};{}\n", "<table><tr><td>square<td>name<tr><td>{}<td>{}"])
@pytest.mark.parametrize(("encoding", "name"), [("cp1251", "Ватутин"), ("cp1250", "Dvořák"), ("shift_jis", "山田")])
def test_an_encoding_may_be_given(tmp_path, layout, encoding, name):
    (file := tmp_path / "table").write_bytes(layout.format(PAIR[0], name).encode(encoding))
    assert kept_columns(file, encoding=encoding)["name"] == [name]
    assert name in cli_here("analyse", file, "--with", "mates", "--encoding", encoding).stdout
    for unknown in ("klingon", "rot13"):
        assert "--encoding must name one" in refusal("inspect", file, "--encoding", unknown)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, caplog, encoding):
    text = "square,name\n" + f"{PAIR[0]},{'x' * 500}\n" * 1000 + f"{PAIR[1]},Müller\n"
    (file := tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert kept_columns(file)["name"][-1] == "Müller"
    assert ("is read as Windows-1252" in caplog.text) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("cells", "notes"),
    [
        ("<td>1<b>2</b>3<td><style>b {color: red}</style>a<br>b", ["123", "a b"]),
        ("<td colspan=2>both", ["both", "both"]),
        ("<td>2<sup>3</sup><td><p>a<p>b<!-- c -->", ["2^3", "a b"]),
        (f"<td><img src='data:image/png;base64,{'A' * 11_000_000}'>a<td>b", ["a", "b"]),
        ("<td>a<table><tr><td>inner</table><td>b", ["a", "b"]),
    ],
    ids=range(5),
)
def test_a_cell_has_the_text_that_a_browser_shows(tmp_path, cells, notes):
    rows = f"<tr><th>square<th>one<th>two<tr><td>{PAIR[0]}{cells}<tr><td>{PAIR[1]}<td>c<td>d"
    (file := tmp_path / "a.html").write_text(f"<h1>Seeds</h1><table><tr><td colspan=3>A title{rows}</table>")
    assert kept_columns(file) == {"square": PAIR, "one": [notes[0], "c"], "two": [notes[1], "d"]}


def test_a_row_span_ends_with_its_section(tmp_path):
    head, body = (
        "<thead><tr><th rowspan=5>site<th>square",
        f"<tbody><tr><td rowspan=0>a<td>{PAIR[0]}<tr><td>{PAIR[1]}",
    )
    (file := tmp_path / "a.html").write_text(f"<table>{head}{body}")
    assert kept_columns(file) == {"square": PAIR, "site": ["a", "a"]}


def test_a_folder_with_links_other_files_and_columns_that_differ(tmp_path, caplog):
    for folder in ("data/code=007", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
    pq.write_table(pa.table({"square": PAIR[:1], "n": pa.array([1], pa.int8())}), tmp_path / "data/code=007/000000_0")
    pq.write_table(pa.table({"square": PAIR[1:], "n": [1000], "new": ["a"]}), tmp_path / "elsewhere/0.parquet")
    (tmp_path / "data/code=17").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data/README.md").write_text("Seeds")
    assert kept_columns(tmp_path / "data") == {
        "square": PAIR,
        "n": [1, 1000],
        "new": [None, "a"],
        "code": ["007", "17"],
    }
    assert caplog.messages == [f"Skipping what is not Parquet in {tmp_path}/data: README.md."]
    (link := tmp_path / "data/latest").symlink_to(tmp_path / "elsewhere")
    assert "lead to one file twice" in refusal("analyse", tmp_path / "data", "--with", "mates")
    link.unlink()
    (tmp_path / "elsewhere/1.parquet").write_bytes(b"PAR1")
    assert "code=17/1.parquet is damaged" in refusal("analyse", tmp_path / "data", "--with", "mates")


def test_a_partition_that_is_in_the_files_too(tmp_path):
    pl.DataFrame({"square": PAIR, "batch": [2, 10]}).write_parquet(tmp_path / "data", partition_by="batch")
    assert kept_columns(tmp_path / "data") == {"square": PAIR, "batch": [2, 10]}


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    ("index", "columns"),
    [
        (pd.RangeIndex(2), {}),
        (pd.Index(["p", "q"]), {"index": ["p", "q"]}),
        (pd.Index([205, 101]), {"index": [205, 101]}),
        (pd.RangeIndex(5, 7, name="id"), {"id": [5, 6]}),
    ],
)
def test_an_index_of_pandas_is_a_column(tmp_path, stored, index, columns):
    (frame := pd.DataFrame({"square": PAIR}, index)).to_parquet(file := tmp_path / "a.parquet")
    assert kept_columns(file if stored else frame) == {"square": PAIR, **columns}


def test_names_that_repeat_in_parquet(tmp_path):
    table = pa.table([PAIR[::-1], PAIR, [1, 2], [3, 4]], ["Square", "square", "n", "n"])
    pq.write_table(table, file := tmp_path / "a.parquet")
    assert (
        kept_columns(file) == kept_columns(table) == {"square": PAIR, "Square": PAIR[::-1], "n": [1, 2], "n_4": [3, 4]}
    )


@pytest.mark.slow
def test_nanoseconds_need_no_pandas(tmp_path):
    times = pa.array([1, 1_700_000_000_123_456_789], pa.timestamp("ns"))
    pq.write_table(pa.table({"square": PAIR, "time": times}), tmp_path / "a.parquet")
    (tmp_path / "pandas.py").write_text("raise ImportError")
    script = """if True:
        import magicseeds
        from magicseeds.pipeline.cli import main
        run = magicseeds.analyse("a.parquet", properties="mates", out="run")
        assert ".123456789" in run._repr_html_() and magicseeds.verify("run").ok and magicseeds.report("run")
        main()
    """
    for flags in ([], ["--json"]):
        command = [sys.executable, "-c", script, "analyse", "a.parquet", "--with", "mates", *flags]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, "22:13:20.123456789" in done.stdout) == (0, True), done.stderr


def test_only_formulas_that_were_never_calculated_are_refused(tmp_path):
    for value in (2, 0):
        with xlsxwriter.Workbook(file := tmp_path / f"{value}.xlsx") as book:
            book.calc_on_load = bool(value)  # a spreadsheet clears this flag when it saves
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["square", "score"])
            sheet.write(1, 0, PAIR[0])
            sheet.write_formula(1, 1, f"={value}", None, value)
        assert kept_columns(file)["score"] == [str(value)]


def test_formatted_cells_count_only_next_to_the_values(tmp_path):
    book, partial = openpyxl.Workbook(), [[0, None, 1, None], [None, 1, None, None], [2, None, None, None], [None] * 4]
    for r, row in enumerate(partial, 1):
        for c, value in enumerate(row, 1):
            book.active.cell(r, c, value).font = openpyxl.styles.Font(bold=True)
    for distant in ("XFD2", "B90000", "XFD70000"):
        book.active[distant].font = openpyxl.styles.Font(bold=True)
    book.save(file := tmp_path / "a.xlsx")
    assert [found.rows.tolist() for found in inspect(file)] == [partial]


def test_what_is_left_out_is_named(tmp_path):
    (file := tmp_path / "a.csv").write_text(f"7,{PAIR[0]},kept by no header\n")
    assert "ignored text in line 1" in messages(cli_here("inspect", file))[0]
    save_xlsx(file := tmp_path / "a.xlsx", [["seed", "id"], [PAIR[0], "a"]], Random(0))
    assert messages(cli_here("inspect", file, "--column", "seed"))[-1] == f"Found no square in {file}, sheet About."


@pytest.mark.parametrize("form", ["line", "csv", "markdown", "latex"])
def test_user_text_is_escaped_when_printed(tmp_path, form):
    notes = ["=1+1", "x,=1+1;@y, +z", '","=1', "--!><script>a</script>", "Two\nlines\u2028\tand --> \\end{tabular}"]
    pq.write_table(pa.table({"square": PAIR[:1] * 5, "a,=b --><i>": notes}), file := tmp_path / "a.parquet")
    printed = cli_here("analyse", file, "--with", "mates", "--format", form).stdout
    for delimiter in ",;\t":
        fields = [field.strip() for row in csv.reader(printed.splitlines(), delimiter=delimiter) for field in row]
        assert not any(field.startswith(("=", "+", "@")) for field in fields)
    if form == "markdown":
        page = LexborHTMLParser(MarkdownIt().enable("table").render(printed))
        assert not page.css("script, i") and set(page.body.text()) <= set("0123\n")
    assert len(printed.splitlines()) == printed.count("\n")
    (tmp_path / "printed.txt").write_text(printed)
    assert to_string(inspect(tmp_path / "printed.txt").to_numpy()) == PAIR[:1] * 5
