import numpy as np
import pytest
from scipy import ndimage
from skimage import data as pictures

import segmatch_gui as sm
from segmatch_gui.merge.merger import Merger

CLOUDS = ndimage.gaussian_filter(np.random.default_rng(0).random((24, 40, 60)), 2)


@pytest.mark.parametrize(
    ("image", "radius"), [(pictures.camera()[::2, ::2], 2), (pictures.coins(), 5), (CLOUDS, 2)]
)
def test_passing_over_pairs_at_rest_changes_no_merge(image, radius, monkeypatch):
    affinity = sm.image_affinity(image, radius=radius, channels=False)
    quick, run_round = sm.greedy_merge(affinity), Merger.run_round

    def with_all_stirred(merger, *arguments):
        merger._scene.proposals.stirred[:] = 2**30
        return run_round(merger, *arguments)

    monkeypatch.setattr(Merger, "run_round", with_all_stirred)
    np.testing.assert_array_equal(quick.pairs, sm.greedy_merge(affinity).pairs)
