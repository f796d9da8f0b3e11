"""The manifest of a run: which job it names, and recovery when it is lost or damaged."""

import json

import pytest

from magicseeds.pipeline import RunError, count, status, verify
from magicseeds.pipeline.store.manifest import checksum_of

from support import (
    cli,
    cli_here,
    refusal,
)


def test_another_jobs_folder_is_refused(tmp_path):
    count(5, out=tmp_path)
    assert "another job (count 5" in refusal("count", 6, "--out", tmp_path, through=cli)


@pytest.mark.parametrize("command", ["magic --limit 5 --from", "mates", "analyse --with mates"])
def test_a_changed_input_is_named(tmp_path, command):
    words, file = [*command.split(), "in.txt", "--out", "run"], tmp_path / "in.txt"
    file.write_text("0231310213202013\n0312213030211203\n")
    cli_here(*words, cwd=tmp_path)
    file.write_text("0312213030211203\n0231310213202013\n")
    assert "the input has changed" in cli_here(*words, status=2, cwd=tmp_path).stderr
    other_flag = ["--where", "pandiagonal"] if command != "mates" else ["--latin"]
    assert "another job" in cli_here(*words, *other_flag, status=2, cwd=tmp_path).stderr


def test_a_newer_format_is_refused(tmp_path):
    count(5, out=tmp_path)
    manifest = tmp_path / "manifest.json"
    fields = {key: value for key, value in json.loads(manifest.read_text()).items() if key != "checksum"}
    fields["format"] = 7
    manifest.write_text(json.dumps(fields | {"checksum": checksum_of(fields)}))
    assert "format 7" in refusal("status", tmp_path)


@pytest.mark.parametrize(
    "spoil",
    [lambda text: text.replace('"format": 1', '"format": 3'), lambda text: "[" * 100_000, lambda text: ""],
    ids=["format", "nested", "empty"],
)
def test_a_changed_manifest_is_damage_and_is_repaired(tmp_path, spoil):
    result, manifest = count(5, out=tmp_path), tmp_path / "manifest.json"
    sound = manifest.read_text()
    manifest.write_text(spoil(sound))
    with pytest.raises(RunError, match="is damaged"):
        status(tmp_path)
    assert verify(tmp_path, repair=True).repaired
    assert (manifest.read_text(), status(tmp_path)) == (sound, result)


def test_a_lost_manifest_is_restored_from_the_blocks(tmp_path):
    result, manifest = count(5, out=tmp_path), tmp_path / "manifest.json"
    content = manifest.read_bytes()
    manifest.unlink()
    assert status(tmp_path) == count(5, out=tmp_path) == result
    assert manifest.read_bytes() == content
