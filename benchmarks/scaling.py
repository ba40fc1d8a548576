"""How the engine's time grows with the pixels, on noise, flat and textured pictures."""

import time

import numpy as np

import segmatch_gui as sm

from .engine import peak_megabytes
from .timing import data_folder, seconds

SHAPES = ((80, 120), (321, 481), (2048, 2048), (4000, 6000))


def picture(kind, shape, photograph):
    if kind == "noise":
        return np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    if kind == "flat":
        return np.full(shape, 128, np.uint8)
    # Mirrored copies keep the structure a pixel the same at every size.
    return np.pad(photograph, [(0, side) for side in shape], "symmetric")[: shape[0], : shape[1]].copy()


def timed(job, pixels):
    """Large jobs run once: by then the smaller ones have warmed everything up."""
    if pixels < 10**6:
        return seconds(job, 0.3)
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def jobs(image, radius):
    def affinity(image):
        return sm.image_affinity(image, radius=radius)

    yield (
        f"Bayesian similarity, D = {radius}",
        lambda: sm.bayesian_similarity(affinity(image), affinity(image[::-1])),
    )
    if radius < 15 or image.size < 10**7:
        yield f"merging, D = {radius}", lambda: sm.greedy_merge(affinity(image))
    if radius == 5:
        a, b = image // 64, image[::-1] // 64
        yield "SMI", lambda: sm.smi(a, b)
        yield "watershed", lambda: sm.oversegment(image)
        yield "segment", lambda: sm.segment(image)


def main():
    path = data_folder() / "BSDS500/images/val/170057.jpg"
    photograph = sm.read_image(path)[..., 1]
    print("| job | picture |", " | ".join(f"{h}×{w}" for h, w in SHAPES), "| time for 10× the pixels |")
    for kind in ("textured", "noise", "flat"):
        rows = {}
        for shape in SHAPES:
            image = picture(kind, shape, photograph)
            for radius in (2, 5, 15):
                for title, job in jobs(image, radius):
                    rows.setdefault(title, []).append(timed(job, image.size))
        for title, times in rows.items():
            pixels = np.prod(SHAPES, axis=1)[: len(times)]
            growth = 10 ** np.polyfit(np.log10(pixels[1:]), np.log10(times[1:]), 1)[0]
            cells = [f"{t * 1e3:,.1f} ms" if t < 1 else f"{t:.1f} s" for t in times] + [""] * (4 - len(times))
            print(f"| {title} | {kind} | {' | '.join(cells)} | {growth:.1f}× |", flush=True)
    large = f"numpy.pad(sm.read_image({str(path)!r})[..., 1], ((0, 3679), (0, 5519)), 'symmetric')"
    peak = peak_megabytes(f"import numpy; sm.greedy_merge(sm.image_affinity({large})).labels")
    print(f"A process that merges 4000×6000 peaks at {peak:,.0f} MB")


if __name__ == "__main__":
    main()
