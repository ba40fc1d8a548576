import csv

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import adjusted_rand_score

import segmatch_gui as sm
from segmatch_gui import io


def test_selected_layers_give_a_common_segmentation(user, merge, played, viewer, photo, same_segments):
    labels = sm.oversegment(photo, n_segments=20)
    user.select(viewer.add_image(photo), viewer.add_labels(labels))
    merge.options.kinds.setCurrentText("Selected layers together")
    played()
    expected = sm.greedy_merge(sm.mean_affinity([sm.image_affinity(photo), sm.label_affinity(labels)])).labels
    assert same_segments(merge.view.layer.data, expected)
    assert same_segments(user.run_copied(merge.copy_button)["labels"], expected)


def test_moved_layers_are_not_merged_together(user, merge, viewer, photo):
    user.select(viewer.add_image(photo), viewer.add_image(photo, translate=(3, 0)))
    merge.options.kinds.setCurrentText("Selected layers together")
    user.wait()
    assert "do not lie on one another" in user.status
    assert not merge.transport.run_button.isEnabled()


def test_a_folder_gives_one_segmentation_for_all_its_slices(
    user, merge, played, photo, tmp_path, same_segments
):
    patches = [photo[shift : shift + 30, :40, 0] for shift in range(6)]
    for index, patch in enumerate(patches):
        io.write_image(tmp_path / f"{index}.png", patch)
    user.answer(tmp_path)
    user.choose(merge.options.open_button, "A folder of aligned images…")
    played()
    expected = sm.greedy_merge(sm.mean_affinity(map(sm.image_affinity, patches))).labels
    assert same_segments(merge.view.layer.data, expected)
    assert same_segments(user.run_copied(merge.copy_button)["labels"], expected)


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_table_of_points_is_clustered_on_the_same_timeline(user, merge, played, viewer, tmp_path, unit):
    truth = np.repeat(range(3), 60)
    points = np.random.default_rng(0).normal(np.array([(0, 0), (0, 200), (170, 100)])[truth], 18) * unit
    io.write_csv(tmp_path / "blobs.csv", ["y", "x"], points.tolist())
    user.answer(tmp_path / "blobs.csv")
    user.choose(merge.options.open_button, "A table of points…")
    played()
    layer = viewer.layers["blobs clusters"]
    assert adjusted_rand_score(truth, layer.features["cluster"]) > 0.95
    assert len(np.unique(layer.face_color, axis=0)) == layer.features["cluster"].max()
    np.testing.assert_array_equal(user.run_copied(merge.copy_button)["labels"], layer.features["cluster"])
    user.click_canvas(*points[0])
    assert merge.inspector.tree.tree.size == 60
    merge.timeline.seek(5)
    user.wait()
    assert layer.features["cluster"].max() == len(points) - 5
    assert "point" in merge.inspector.sentence.text()
    for entry, name in (("Labels…", "out.csv"), ("This picture…", "out.png")):
        user.answer(tmp_path / name)
        user.choose(merge.export_button, entry)
    np.testing.assert_allclose(io.read_points(tmp_path / "out.csv"), points)
    assert np.asarray(Image.open(tmp_path / "out.png")).any()


def test_exports_of_a_run(user, merged, viewer, tmp_path):
    entries = {"a.gif": "The run as a movie…", "a.mp4": "The run as a movie…"}
    entries |= {"a.png": "This picture…", "a.csv": "The curve as a table…", "a.tif": "Labels…"}
    for name, entry in entries.items():
        user.answer(tmp_path / name)
        user.choose(merged.export_button, entry)
        assert user.status == f"Wrote {name}."
    history = merged.current.history
    assert Image.open(tmp_path / "a.gif").n_frames > 50
    assert (tmp_path / "a.mp4").read_bytes()[4:8] == b"ftyp"
    np.testing.assert_array_equal(
        Image.open(tmp_path / "a.png"), viewer.layers["photo overlay"].data[..., :3]
    )
    assert sm.smi(*io.read_labelings(tmp_path / "a.tif"), history.labels).score == pytest.approx(1)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        np.testing.assert_allclose([float(row["S"]) for row in csv.DictReader(file)], history.scores)
