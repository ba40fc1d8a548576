import shlex

from segmatch_gui import io
from segmatch_gui.affinity.parameters import AffinityParameters


def test_any_name_stays_one_word_and_is_no_option():
    name = "a b'; $(echo x) `y`\n.png"
    command = io.command_line(
        "segment", name, "-o.png", AffinityParameters(), output="-out", init=None, common=True
    )
    assert shlex.split(command) == ["segmatch", "segment", name, "./-o.png", "--output=-out", "--common"]
