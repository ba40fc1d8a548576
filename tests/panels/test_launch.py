import gc

import numpy as np
import tifffile

from segmatch_gui import io
from segmatch_gui.cli import main
from segmatch_gui.panels.launch import freeze_if_small, open_files


def test_a_folder_opens_and_work_that_napari_refuses_does_not_stop_it(user, dock, viewer, photo, tmp_path):
    io.save_work(tmp_path / "bad.segmatch", io.Work([(photo, {"blending": "none such"}, "image")], {}))
    for name in "ab":
        io.write_image(tmp_path / "photos" / f"{name}.png", photo)
    open_files(dock, [tmp_path / "bad.segmatch", tmp_path / "photos"])
    assert [layer.name for layer in viewer.layers] == ["a", "b"] and "bad.segmatch" in user.status


def test_of_several_labelings_the_selected_one_is_shown(dock, viewer, tmp_path):
    io.write_labels(tmp_path / "people.mat", [np.eye(5, dtype=int)] * 3)
    open_files(dock, [tmp_path / "people.mat"])
    assert [layer for layer in viewer.layers if layer.visible] == [viewer.layers.selection.active]


def test_five_channels_merge_as_on_the_command_line(user, dock, photo, tmp_path, same_segments):
    planes = np.stack([*np.moveaxis(photo, -1, 0), photo[::-1, :, 0], photo[:, ::-1, 1]]) * np.uint16(9)
    tifffile.imwrite(tmp_path / "cells.tif", planes, imagej=True, metadata={"axes": "CYX"})
    assert main(["segment", str(tmp_path / "cells.tif"), "-o", str(tmp_path / "a.tif"), "--sigma", "20"]) == 0
    open_files(dock, [tmp_path / "cells.tif"])
    merge = user.open("Merge")
    dock.header.form.set(sigma=20)
    user.wait(lambda: merge.current and merge.current.finished)
    assert same_segments(merge.current.history.labels, io.read_labelings(tmp_path / "a.tif")[0])


def test_a_large_layer_is_not_frozen_with_the_engine(viewer, photo, monkeypatch):
    freezes = []
    monkeypatch.setattr(gc, "freeze", lambda: freezes.append(len(viewer.layers)))
    viewer.add_shapes()
    for image in (photo, np.zeros((30, 300, 300), np.uint8)):
        viewer.add_image(image)
        freeze_if_small(viewer)
    assert freezes == [2]
