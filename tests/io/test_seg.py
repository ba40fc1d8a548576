import numpy as np
import pytest

from segmatch_gui import io

CLEAN = "format ascii cr\nwidth 3\nheight 2\nsegments 2\ndata\n0 0 0 1\n1 0 2 2\n0 1 0 0\n1 1 1 2\n"
LABELS = [[1, 1, 2], [1, 2, 2]]


def read(tmp_path, text):
    (tmp_path / "a.SEG").write_bytes(text.encode() if isinstance(text, str) else text)
    [labels] = io.read_labelings(tmp_path / "a.SEG")
    return labels


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  # a remark\n\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.upper().rstrip(),
        "\ufeffheight 2\n# width 9\nuser Zoë\nwidth 3\ndata\n1 1 1 2\n0 0 0 1\n0 1 0 0\n1 0 2 2\n",
        b"user Zo\xeb\n" + CLEAN.encode(),
    ],
)
def test_other_spellings_give_the_same_labels(tmp_path, text):
    assert read(tmp_path, text).tolist() == LABELS


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1 1 1 2\n", "", "row 1, column 1: the file is incomplete"),
        ("1 1 1 2\n", "1 1 1", "Line 9 must hold four whole numbers"),
        ("1 0 2 2", "1 0 1 2", "lines 6 and 7 overlap"),
        ("1 0 2 2", "\n1 0 2 3", "Line 8 is no run inside 2 rows and 3 columns"),
        ("1 0 2 2", "1 0 2.5 2", "Line 7 must"),
        ("1 0 2 2", "99999999999 0 2 2", "Line 7 must"),
        ("1 0 2 2", "-1 0 2 2", "Line 7 is no run"),
        ("width 3\n", "", "no width"),
        ("width 3", "width three", "Line 2"),
        ("segments 2", "width 4", "Line 4 gives a second"),
        ("width 3", "width 999999999", "limit"),
        ("data\n", "", "No line says 'data'"),
        ("ascii", "binary", "only the ascii"),
    ],
)
def test_a_bad_file_is_refused_with_the_line_or_the_cause(tmp_path, old, new, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, CLEAN.replace(old, new))


def painted(text):
    """The labels by the format's definition, or None if a pixel is not painted exactly once."""
    lines = [line.partition("#")[0].split() for line in text.replace("\r", "\n").split("\n")]
    start = lines.index(["data"])
    header = {line[0]: line[1] for line in lines[:start] if len(line) > 1}
    labels, coats = np.zeros((2, int(header["height"]), int(header["width"])), int)
    for label, row, first, last in (map(int, line) for line in lines[start + 1 :] if line):
        labels[row, first : last + 1] = label + 1
        coats[row, first : last + 1] += 1
    return labels.tolist() if (coats == 1).all() else None


def test_fuzzed_files_are_read_rightly_or_refused_with_a_reason(tmp_path):
    random = np.random.default_rng(0)
    pieces = [
        "",
        " ",
        "\n",
        "\r",
        "#",
        "-",
        "+",
        "0",
        "1",
        "2",
        "9" * 20,
        "e",
        ".",
        "\0",
        "_",
        "٣",
        "\f",
        "data\n",
    ]
    accepted = 0
    for _ in range(1500):
        text = CLEAN
        for _ in range(random.integers(1, 4)):
            at = random.integers(len(text))
            text = text[:at] + pieces[random.integers(len(pieces))] + text[at + random.integers(3) :]
        try:
            labels = read(tmp_path, text)
        except ValueError as error:
            assert "damaged or not of this format" not in str(error), text  # the reader's last resort
        else:
            assert labels.tolist() == painted(text), text
            accepted += 1
    assert accepted > 100


def test_the_public_files_match_the_definition(data):
    for path in io.list_images(data / "BSDS300/human/color/1105", [".seg"])[:5]:
        assert io.read_labelings(path)[0].tolist() == painted(path.read_text())
