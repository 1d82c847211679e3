from pathlib import Path

import pytest

from odrace_ros.errors import InputError
from odrace_ros.settings import load_settings
from odrace_ros.settings.reference import page

CLEAN = "task: foraging\nseed: 10\narena:\n  size: 4.5\nnoise:\n  wheels: 0.01\n"


def load(tmp_path, text, encoding="utf-8", **overrides):
    (tmp_path / "settings.yaml").write_bytes(text.encode(encoding))
    return load_settings(tmp_path / "settings.yaml", overrides)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("0.01", "1e-2"),
        CLEAN.replace("10", "010"),
        CLEAN.replace("4.5", '"4.5"'),
        CLEAN.replace("arena:\n  size", "arena.size"),
        "---\n# Größe\n\n" + CLEAN + "racing:\n  # alpha: 0.05\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, text):
    assert load(tmp_path, text) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("size", "sise"), "unknown key 'arena.sise'; the nearest valid one is 'arena.size'"),
        (CLEAN.replace("seed", "Seed"), "'Seed'; the nearest valid one is 'seed'"),
        (CLEAN + "seed: 3\n", "line 7: the key 'seed' is repeated"),
        (CLEAN + "arena.size: 3\n", "'arena.size' is repeated"),
        (CLEAN.replace("4.5", "4,5"), "arena.size.*4,5"),
        (CLEAN.replace("4.5", ".nan"), "arena.size"),
        (CLEAN.replace("4.5", "yes"), "arena.size"),
        (CLEAN.replace("  size", "\tsize"), "line 4.*a tab"),
        ("arena: &a {size: *a}", "inside its own anchor"),
        (CLEAN + "---\nrobots: 2\n", "expected a single document"),
        ("arena: {size: [", "line 1: "),
        ("a0: &a0 {}\n" + "".join(f"a{n + 1}: &a{n + 1} {{b: *a{n}}}\n" for n in range(2000)), "20 levels"),
        ("? " + "a." * 2000 + "a\n: 1", "unknown key 'a'"),
        (CLEAN + "hours: 1:30\n", "hours"),
        (CLEAN + "variant: racing-ppc\n", "unknown variant"),
        (CLEAN + "robots: 5000\n", "robots.*4096"),
        (CLEAN + "robots: 4000\n", "do not fit"),
        (CLEAN + "changes: [{hour: 1}]\n", "changes nothing"),
        (CLEAN + "changes: [{hour: 1, robots: [5], present: false}]\n", "numbered 0 to 4"),
        ("# nothing\n", "is empty"),
        (CLEAN.replace("task: ", "task:\xa0"), "no-break space"),
        ("- a\n- list\n", "key: value"),
        ("#" * 2**21, "larger than the limit"),
        ("a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "more than"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


def test_another_encoding_gets_a_message(tmp_path):
    with pytest.raises(InputError, match="save it as UTF-8"):
        load(tmp_path, CLEAN, "utf-16")


def test_overrides_change_one_key_and_keep_the_rest(tmp_path):
    settings = load(tmp_path, CLEAN, **{"noise.sensors": 0, "seed": 2})
    assert (settings.noise.sensors, settings.noise.wheels, settings.seed) == (0, 0.01, 2)


def test_a_file_names_its_task_from_its_own_folder(tmp_path):
    (tmp_path / "mine.py").touch()
    assert load(tmp_path, "task: mine.py").task == str(tmp_path / "mine.py")


def test_the_reference_page_is_up_to_date_and_explains_every_key():
    assert (Path(__file__).parents[2] / "docs" / "settings.md").read_text() == page()
    assert "| None |" not in page()
