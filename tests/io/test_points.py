import pytest

from segmatch_gui import io

POINTS = [[1.5, 20], [-3, 4.25]]


def table(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return tmp_path / "a.csv"


@pytest.mark.parametrize(
    "text",
    [
        "1.5,20\n-3,4.25",
        "1.5 20\n  -3   4.25\n",
        "# made by hand, 2 points\n1.5, 20\n-3, 4.25\n",
        "x,y\n20,1.5\n4.25,-3\n",
        "\ufeffY (px);X (px)\r\n1,5;20\r\n;\r\n−3;4,25\r\n",
        "sep=;\nrow;column\n1.5;20\n-3;4.25",
        "Cells of 3 May, 2024\n\nname\ty\tx\tarea\na\t1.5\t20\t7\nb\t-3\t4.25\t9\n",
        'y,x,\n"1,5","20",\n"-3","4,25",\n',
        "index,axis-0,axis-1,cluster\n0,1.5,20,1\n1,-3,4.25,2\n",
        "My points\n,mass,speed,label\n0,1.5,2e1,1\n1,-3,4.25,2\n",
        "label,area,centroid-0,centroid-1\n1,50,1.5,20\n2,60,-3,4.25\n",
        "y,x\n1.5,20\ny,x\n-3,4.25\n",
    ],
)
def test_points_as_people_save_them(tmp_path, text):
    assert io.read_points(table(tmp_path, text)).tolist() == POINTS


def test_three_decimals_throughout_are_no_thousands(tmp_path):
    assert io.read_points(table(tmp_path, "y;x\n1.204;20.000\n")).tolist() == [[1.204, 20]]


def test_every_other_column_is_kept_under_its_own_title(tmp_path):
    text = "x,y,Area (px),Area (µm²),Note,Note,%\n1,2,3,4,a,b,5\n"
    [(_, attributes, _)] = io.read_layers(table(tmp_path, text))
    features = {title: column.tolist() for title, column in attributes["features"].items()}
    assert features == {"Area (px)": [3], "Area (µm²)": [4], "Note": ["a"], "Note (6)": ["b"], "%": [5]}


@pytest.mark.parametrize("number", ["1,204.25", "1.204,25", "1\u00a0204,25"])
def test_thousands_marks_that_are_not_ambiguous(tmp_path, number):
    assert io.read_points(table(tmp_path, f"y;x\n{number};7\n")).tolist() == [[1204.25, 7]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,2\n3,\n", "Line 3, column 2: '' is not"),
        ("1,oops\n3,4\n", "Line 1, column 2: 'oops'"),
        ("x,y\n1,nan\n", "'nan' is not"),
        ("x,y\n1,1e999\n", "too large"),
        ("x,y\n1,5,2,5\n", "Line 2 has 4 cells"),
        ("x;y\n1,234;5\n", "decimal comma or a thousands mark"),
        ("x;y\n1,5;1.200\n", "decimal comma or a thousands mark"),
        ("x;y\n1.204;20\n", "Line 2, column 1: '1.204' may have a decimal point or a thousands mark"),
        ("x,y,X\n1,2,3\n", "mean the same"),
        ("name,x,y\na,1,2\nTotal,1,2\n", "Line 3 looks like a summary"),
        ("index,shape-type,axis-0,axis-1\n0,line,1,2\n", "holds shapes"),
        ("x\n1\n2\n", "at least two columns"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_bad_or_ambiguous_table_is_refused(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        io.read_points(table(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        "image,top,left,bottom,right\na b.jpg,1,2,11,22\n007,0,0,5,5\na b.jpg,-1,0,2.5,4\n",
        "Boxes\nX;Y;W;H;File name\n2;1;20;10;a b.jpg\n0;0;5;5;007\n0;-1;4;3,5;a b.jpg\n",
        "filename,width,height,xmin,ymin,xmax,ymax\na b.jpg,99,99,2,1,22,11\n"
        "007,99,99,0,0,5,5\na b.jpg,99,99,0,-1,4,2.5",
    ],
)
def test_boxes_by_corners_or_sizes(tmp_path, text):
    boxes = {name: rows.tolist() for name, rows in io.read_boxes(table(tmp_path, text)).items()}
    assert boxes == {"a b.jpg": [[1, 2, 10, 20], [-1, 0, 3.5, 4]], "007": [[0, 0, 5, 5]]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3,4\n", "Boxes need a header"),
        ("top,left,bottom,right\n5,5,3,9\n", "Line 2: the box is -2 high"),
        ("image,y,x,h,w\n,1,1,1,1\n", "Line 2 names no image"),
    ],
)
def test_bad_boxes_are_refused(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        io.read_boxes(table(tmp_path, text))
