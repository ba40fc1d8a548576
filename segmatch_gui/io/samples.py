"""Sample data: free photographs, a synthetic scene, and a BSDS image to download."""

from .layers import read_layers
from .work import LayerData

_PHOTOGRAPHS = {
    "chelsea": "Stefan van der Walt, CC0",
    "coffee": "Rachel Michetti, CC0",
    "astronaut": "NASA, public domain",
    "camera": "Lav Varshney, CC0",
}
SAMPLES = (*_PHOTOGRAPHS, "scene")
"""The samples that work offline."""

BSDS_CREDIT = (
    "Berkeley Segmentation Data Set 500: Arbeláez, Maire, Fowlkes and Malik, TPAMI 2011. "
    "For non-commercial research and education only."
)
BSDS_URL = (
    "https://raw.githubusercontent.com/BIDS/BSDS500/a04b7c6c3a9f0ace74bf205c72a43d32e1c72722/BSDS500/data/"
)
BSDS_HASHES = {
    "images/train/92059.jpg": "71cf42a1550c534cefb59fe712635ab25682b2239300bb53983f16cb81e0ed3b",
    "groundTruth/train/92059.mat": "9b5f4bc11055b03075a4d0ef2372fb9e5f077cd2a0c097c16d5c3353da3716cf",
}


def sample_layers(name: str) -> list[LayerData]:
    """One of `SAMPLES` as napari's layer-data tuples."""
    if name not in SAMPLES:
        raise ValueError(f"There is no sample {name!r}; the samples are {', '.join(SAMPLES)}.")
    if name in _PHOTOGRAPHS:
        import skimage.data

        photograph = getattr(skimage.data, name)()
        return [(photograph, {"name": name, "metadata": {"credit": _PHOTOGRAPHS[name]}}, "image")]
    from .scene import synthetic_scene

    image, labelings = synthetic_scene()
    hidden = [(labels, {"name": title, "visible": False}, "labels") for title, labels in labelings.items()]
    return [(image, {"name": "scene (synthetic)"}, "image"), *hidden]


def bsds_layers() -> list[LayerData]:
    """A BSDS photograph and each person's labeling of it, downloaded once and checked by hash."""
    import pooch

    store = pooch.create(pooch.os_cache("segmatch") / "BSDS500", BSDS_URL, registry=BSDS_HASHES)
    try:
        paths = [store.fetch(name, downloader=pooch.HTTPDownloader(timeout=10)) for name in BSDS_HASHES]
    except OSError as error:
        raise ValueError(
            f"The BSDS sample could not be downloaded ({type(error).__name__}). It needs the internet once; "
            "the other samples work offline."
        ) from error
    layers = [layer for path in paths for layer in read_layers(path)]
    for _, attributes, _ in layers:
        attributes["metadata"]["credit"] = BSDS_CREDIT
    return layers
