import csv
import threading

import numpy as np
import pytest
from qtpy.QtCore import QPointF, Qt

import segmatch_gui as sm
from segmatch_gui import io, measures
from segmatch_gui.merge import tune
from segmatch_gui.panels.launch import open_files
from segmatch_gui.panels.selection import select_only


@pytest.fixture
def people(viewer, photo):
    viewer.add_image(photo)
    methods = ("watershed", "slic", "felzenszwalb")
    return [viewer.add_labels(sm.oversegment(photo, method, 12), name=method) for method in methods]


@pytest.fixture
def tab(user, people):
    return user.open("Compare")


def test_nothing_selected_says_so(user, tab):
    assert "Select two or more" in tab.heading.text()
    assert tab.pair.table.values == {}


def test_two_labelings_follow_the_brush_and_its_undo(user, tab, people, viewer, same_segments):
    a, b, _ = people
    user.select(a, b)
    first = sm.smi(a.data, b.data)
    assert [tab.pair.table.values[row][0] for row in ("Score S", "H(A,B)")] == [
        first.score,
        first.joint_entropy,
    ]
    user.click("Joint structure")
    user.click("Agreement map")
    user.select(a)
    a.paint((30, 30), 77)
    user.wait()
    assert tab.pair.table.values["Score S"][0] == sm.smi(a.data, b.data).score != first.score
    assert same_segments(viewer.layers["watershed joint structure"].data, 100 * a.data + b.data)
    np.testing.assert_array_equal(
        viewer.layers["watershed agreement"].data, measures.label_agreement(a.data, b.data)
    )
    assert viewer.layers.selection.active is a
    a.undo()
    user.wait()
    assert tab.pair.table.values["Score S"][0] == first.score


def test_an_image_against_a_labeling_follows_the_settings(user, tab, people, dock, photo):
    user.select(dock.image, people[0])
    dock.header.form.set(sigma=25, radius=3, cue="lab+texture")
    tab.options.set(variance=True)
    user.wait()
    f, g = sm.image_affinity(photo, 25, 3, "lab+texture"), sm.label_affinity(people[0].data, 3)
    score = pytest.approx(sm.bayesian_similarity(f, g, variance=True).score, abs=1e-5)
    assert tab.pair.table.values["Score S"] == [None, score]
    assert tab.pair.table.values["Rand index"][1] == pytest.approx(sm.probabilistic_rand(f, g))
    assert user.run_copied(tab.pair.copy_button)["bayesian"][0].score == score


def test_layers_that_do_not_match_get_a_message_and_no_score(user, tab, people, viewer):
    user.select(*people[:2])
    people[1].translate = (0, 4)
    user.wait()
    assert "do not lie on one another" in user.status and tab.pair.table.values == {}
    user.select(people[0], viewer.add_labels(np.ones((5, 6), int)))
    assert "(75, 113) and (5, 6)" in user.status


def test_many_layers_give_a_matrix_that_exports(user, tab, people, tmp_path, qtbot):
    people[0].name = "=1+1"
    user.select(*people)
    people[2].paint((9, 9), 50)
    user.wait()
    expected = [[sm.smi(a.data, b.data).score for b in people] for a in people]
    np.testing.assert_allclose(tab.matrix.map.scores, expected)
    user.answer(tmp_path / "matrix.csv")
    user.click("Export")
    rows = list(csv.reader((tmp_path / "matrix.csv").read_text("utf-8-sig").splitlines()))
    np.testing.assert_allclose(np.array(rows)[1:, 1:].astype(float), expected)
    assert not rows[1][0].startswith("=")
    plot = tab.matrix.map
    cell = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(2.5, 1.5)))
    qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    user.wait()
    assert tab.pair.isVisible() and tab.pair.table.values["Score S"][0] == expected[1][2]


def test_a_result_is_scored_against_people_here_and_from_its_own_tab(user, tab, people, dock, viewer, photo):
    segment = user.open("Segment")
    user.click("Segment")
    user.open("Compare")
    user.select(viewer.layers["photo overlay"], *people)
    references = [layer.data for layer in people]
    scores, ceiling = sm.region_scores(sm.segment(photo), references), measures.region_ceiling(references)
    assert tab.people.table.values["Covering"] == [scores.covering, ceiling.covering]
    assert (
        tab.people.table.values["Boundary recall"][0]
        == measures.boundary_scores(sm.segment(photo), references).recall
    )
    assert user.run_copied(tab.people.copy_button)["scores"] == scores
    user.click(tab.people.errors)
    errors, marks = measures.segmentation_errors(sm.segment(photo), references), viewer.layers[-1].data
    np.testing.assert_array_equal(marks[..., 0] > marks[..., 2], errors.under > errors.over)

    user.open("Segment")
    segment.detail.set(detail=0.2)
    user.wait()
    assert f"{sm.region_scores(sm.segment(photo, 0.2), references).covering:.3f}" in dock.scoreboard.text()
    assert dock.scoreboard.isVisible()


def test_sigma_reruns_a_merge_that_is_being_compared(user, tab, people, dock, photo):
    merge = user.open("Merge")
    dock.header.form.set(sigma=15)
    user.wait()
    user.open("Compare")
    user.select(people[0], merge.view.layer)
    dock.header.form.set(sigma=30)
    user.wait()
    labels = sm.greedy_merge(sm.image_affinity(photo, 30)).labels
    assert tab.pair.table.values["Score S"][0] == pytest.approx(sm.smi(people[0].data, labels).score)


def test_tuning_on_the_image_and_adopting_the_best(user, tab, people, dock, photo):
    user.select(people[0])
    tab.views.setCurrentWidget(tab.tuning)
    user.click(tab.tuning.scales)
    user.click("Tune for me")
    tuning = tab.tuning.tuning
    assert tuning.scores.shape == (4, 6, 3) and np.isfinite(tab.tuning.map.scores).all()
    user.click("Adopt the best")
    merge = dock.tab("Merge")
    user.wait(lambda: merge.current and merge.current.finished)
    assert sm.region_scores(merge.current.history.labels, [people[0].data]).covering == pytest.approx(
        tuning.best_score
    )


def test_tuning_on_a_folder_names_what_it_leaves_out(user, tab, people, photo, tmp_path):
    for name in ("a", "lonely"):
        io.write_image(tmp_path / "images" / f"{name}.png", photo)
    io.write_labels(tmp_path / "groundTruth" / "a.mat", [people[0].data])
    tab.views.setCurrentWidget(tab.tuning)
    tab.tuning.form.set(method="watershed")
    user.answer(tmp_path)
    user.click("On a folder…")
    expected = tune([(photo, [people[0].data])], tab.tuning.form.value)
    np.testing.assert_allclose(tab.tuning.map.scores[0], expected.scores)
    assert "lonely.png" in user.status


def test_a_bsds_image_is_opened_oversegmented_merged_and_compared(user, dock, data):
    open_files(dock, [next((data / "BSDS500").rglob(f"92059.{suffix}")) for suffix in ("jpg", "mat")])
    user.open("Segment").methods.setCurrentText("Watershed")
    user.wait()
    user.click("Merge from these segments", wait=False)
    tab = user.open("Compare")
    user.click("Select all")
    references = sm.read_labelings(next((data / "BSDS500").rglob("92059.mat")))
    image = dock.image.data
    labels = sm.greedy_merge(sm.image_affinity(image), sm.oversegment(image)).labels
    assert tab.people.table.values["SMI"][0] == pytest.approx(sm.region_scores(labels, references).smi)


@pytest.mark.parametrize("count", [2, 3])
def test_cancel_leaves_no_score_of_an_earlier_state(user, tab, people, dock, monkeypatch, count):
    user.select(*people[:count])
    gate, smi = threading.Event(), measures.smi
    monkeypatch.setattr(measures, "smi", lambda *pair, **options: (gate.wait(), smi(*pair, **options))[1])
    people[0].paint((30, 30), 77)
    user.wait(dock.status.cancel_button.isVisible)
    user.click("Cancel", wait=False)
    gate.set()
    user.wait()
    assert tab.pair.table.values == {} and not tab.matrix.map.scores.size


def test_copied_code_spares_a_results_segment_that_has_the_left_out_number(user, tab, people, viewer):
    user.open("Segment")
    user.click("Segment")
    user.open("Compare")
    user.select(viewer.layers["photo segments"], *people)
    tab.options.set(ignore=1)
    user.wait()
    assert user.run_copied(tab.people.copy_button)["scores"].smi == tab.people.table.values["SMI"][0]


def test_a_copied_command_reads_the_values_as_the_window_does(user, tab, dock, viewer, photo, tmp_path):
    io.write_image(tmp_path / "a.png", photo[..., 0])
    io.write_labels(tmp_path / "b.seg", photo[..., 1] // 60 + 1)
    open_files(dock, [tmp_path / "a.png", tmp_path / "b.seg"])
    dock.image.contrast_limits = (20, 90)
    dock.header.use_contrast.setChecked(True)
    user.open("Compare")
    user.select(*viewer.layers[-2:])
    assert "--value-range 20 90" in user.copied(tab.pair.copy_button, "As a command")
    dock.header.edges.layer = viewer.add_image(photo[..., 2])
    dock.image = viewer.layers["a"]
    user.wait()
    assert not user.copied(tab.pair.copy_button, "As a command") and "edge layer" in user.status


def test_among_many_layers_the_first_pair_is_of_labelings(user, tab, people):
    user.click("Select all")
    assert (tab.pair.first.layer, tab.pair.second.layer) == (people[0], people[-1])


def test_adopting_brings_back_the_cue_that_was_searched(user, tab, people, dock):
    user.select(people[0])
    tab.views.setCurrentWidget(tab.tuning)
    user.click(tab.tuning.scales)
    user.click("Tune for me")
    dock.header.form.set(cue="texture")
    user.click("Adopt the best")
    assert dock.settings.cue == "intensity"


def test_tuning_uses_the_compared_labelings_while_only_a_result_is_selected(user, tab, people, viewer):
    user.select(*people[:2])
    user.open("Segment")
    user.click("Segment")
    user.open("Compare")
    user.select(viewer.layers["photo segments"])
    tab.views.setCurrentWidget(tab.tuning)
    tab.tuning.form.set(method="watershed")
    user.click("Tune for me")
    assert tab.tuning.tuning is not None and "2 labelings" in tab.tuning.note.text()
    tab.tuning.form.set(method="slic", score="smi")
    assert "Watershed" in tab.tuning.note.text() and "Covering" in tab.tuning.note.text()


def test_tuning_reads_a_stack_as_channels_if_the_window_does(user, tab, people, dock, viewer, photo):
    viewer.add_image(np.moveaxis(photo, -1, 0), rgb=False)
    dock.header.scopes.setCurrentText("As channels")
    user.select(people[0])
    tab.views.setCurrentWidget(tab.tuning)
    tab.tuning.form.set(method="watershed")
    user.click("Tune for me")
    expected = tune([(photo, [people[0].data])], tab.tuning.form.value, channels=True)
    np.testing.assert_allclose(tab.tuning.tuning.scores, expected.scores)


def test_large_labelings_show_smi_first_and_keep_their_bayesian_scores(user, tab, people, monkeypatch):
    gate, compare, calls = threading.Event(), measures.compare_affinities, []

    def held(*pair, **options):
        calls.append(gate.wait(60))
        return compare(*pair, **options)

    monkeypatch.setattr("segmatch_gui.panels.compare.pair.INSTANT_PIXELS", 100)
    monkeypatch.setattr(measures, "compare_affinities", held)
    select_only(user.viewer, people[:2])
    user.wait(lambda: tab.pair.table.values)
    assert tab.pair.table.values["Score S"] == [sm.smi(people[0].data, people[1].data).score, None]
    gate.set()
    user.wait()
    user.click("Joint structure")
    user.select(people[0])
    assert tab.pair.table.values["Score S"][1] > 0 and len(calls) == 1
