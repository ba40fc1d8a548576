import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from segmatch_gui import io

RANDOM = np.random.default_rng(0)
RGB = RANDOM.integers(0, 256, (6, 9, 3), np.uint8)
GREY = RGB[..., 0]
DEEP = RANDOM.integers(0, 4096, (6, 9, 3), np.uint16)


def assert_reads_as(path, expected):
    image = io.read_image(path)
    np.testing.assert_array_equal(image, expected, strict=True)
    assert image.flags.c_contiguous and image.flags.writeable


@pytest.mark.parametrize("suffix", [".png", ".PNG", ".tif", ".TIFF", ".bmp", ".pnm"])
@pytest.mark.parametrize("pixels", [GREY, RGB, GREY[:, :1], RGB[:1], RGB[:, :1], GREY[:1, :1], GREY[:, :3]])
def test_grey_and_rgb_of_any_shape(tmp_path, suffix, pixels):
    path = tmp_path / f"my 写真 é{suffix}"
    Image.fromarray(pixels).save(path)
    assert_reads_as(path, pixels)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize(("mode", "seen_as"), [("RGBA", "RGB"), ("LA", "L"), ("P", "RGB"), ("1", "L")])
def test_alpha_palettes_and_bits(tmp_path, suffix, mode, seen_as):
    picture = Image.fromarray(RGB).convert(mode)
    picture.save(tmp_path / f"a{suffix}")
    assert_reads_as(tmp_path / f"a{suffix}", np.array(picture.convert(seen_as)))


@pytest.mark.parametrize("compression", ["tiff_lzw", "packbits", "tiff_adobe_deflate", "jpeg"])
def test_compressed_tiff(tmp_path, compression):
    Image.fromarray(RGB).save(tmp_path / "a.tif", compression=compression)
    with Image.open(tmp_path / "a.tif") as expected:
        assert_reads_as(tmp_path / "a.tif", np.array(expected))


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_cmyk_becomes_rgb(tmp_path, suffix):
    Image.new("CMYK", (8, 8), (255, 0, 255, 51)).save(tmp_path / f"a{suffix}")
    np.testing.assert_allclose(
        io.read_image(tmp_path / f"a{suffix}"), np.tile([0, 204, 0], (8, 8, 1)), atol=2
    )


@pytest.mark.parametrize(
    ("suffix", "pixels"),
    [(".png", DEEP[..., 0]), (".pgm", DEEP[..., 0]), (".png", DEEP), (".ppm", DEEP), (".tif", DEEP)],
)
def test_twelve_bits_in_sixteen_keep_every_bit(tmp_path, suffix, pixels):
    cv2.imwrite(str(tmp_path / f"a{suffix}"), pixels[..., ::-1] if pixels.ndim == 3 else pixels)
    assert_reads_as(tmp_path / f"a{suffix}", pixels)


@pytest.mark.parametrize("dtype", ["u2", "i2", "f4", "f8"])
def test_big_endian_files_give_native_arrays(tmp_path, dtype):
    pixels = (DEEP[..., 0] * (1e30 if "f" in dtype else 1)).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", pixels, byteorder=">")
    np.save(tmp_path / "a.npy", np.asfortranarray(pixels.astype(f">{dtype}")))
    assert_reads_as(tmp_path / "a.tif", pixels)
    assert_reads_as(tmp_path / "a.npy", pixels)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize(
    ("orientation", "upright"),
    list(
        enumerate(
            [
                RGB,
                RGB[:, ::-1],
                np.rot90(RGB, 2),
                RGB[::-1],
                RGB.swapaxes(0, 1),
                np.rot90(RGB, -1),
                np.rot90(RGB, 2).swapaxes(0, 1),
                np.rot90(RGB),
            ],
            1,
        )
    ),
)
def test_exif_orientation(tmp_path, suffix, orientation, upright):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(RGB).save(tmp_path / f"a{suffix}", exif=exif)
    assert_reads_as(tmp_path / f"a{suffix}", upright)


def test_tiff_layouts(tmp_path):
    path, planes = tmp_path / "a.tif", np.moveaxis(RGB, -1, 0)
    tifffile.imwrite(path, planes, photometric="rgb", planarconfig="separate")
    assert_reads_as(path, RGB)
    tifffile.imwrite(path, planes, photometric="minisblack")
    assert_reads_as(path, planes)
    tifffile.imwrite(path, GREY, photometric="miniswhite")
    assert_reads_as(path, 255 - GREY)
    tifffile.imwrite(path, planes[:2], imagej=True, metadata={"axes": "CYX"})
    assert_reads_as(path, RGB * np.uint8([1, 1, 0]))


@pytest.mark.parametrize("count", [4, 7])
@pytest.mark.parametrize(
    ("axes", "options"),
    [
        ("CYX", {"imagej": True}),
        ("ZCYX", {"imagej": True}),
        ("CZYX", {"ome": True, "photometric": "minisblack"}),
        ("YXS", {"photometric": "minisblack", "planarconfig": "contig"}),
    ],
)
def test_a_tiff_keeps_all_its_channels(tmp_path, axes, options, count):
    sides = {"Z": 2, "Y": 6, "X": 9}
    pixels = RANDOM.integers(0, 4096, [sides.get(axis, count) for axis in axes], np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", pixels, metadata={"axes": axes}, **options)
    expected = np.moveaxis(pixels, pixels.shape.index(count), -1)
    np.testing.assert_array_equal(io.read_image(tmp_path / "a.tif", channels=True), expected, strict=True)
    # The engine would take a fourth channel for alpha, and more for a volume.
    with pytest.raises(ValueError, match=f"{count} channels"):
        io.read_image(tmp_path / "a.tif")


def test_alpha_among_channels_is_dropped(tmp_path):
    pixels = RANDOM.integers(0, 256, (6, 9, 5), np.uint8)
    options = {"photometric": "minisblack", "planarconfig": "contig", "extrasamples": [0, 0, 0, 2]}
    tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
    np.testing.assert_array_equal(io.read_image(tmp_path / "a.tif", channels=True), pixels[..., :4])


@pytest.mark.parametrize("binary", [True, False])
def test_a_pgm_that_declares_twelve_bits_keeps_its_values(tmp_path, binary):
    pixels = DEEP[..., 0]
    body = pixels.astype(">u2").tobytes() if binary else " ".join(map(str, pixels.flat)).encode() + b"\n"
    (tmp_path / "a.pgm").write_bytes(b"P%d 9 6 4095\n" % (5 if binary else 2) + body)
    assert_reads_as(tmp_path / "a.pgm", pixels)


def test_a_stack_that_was_written_page_by_page_is_whole(tmp_path):
    for plane in np.moveaxis(RGB, -1, 0):
        tifffile.imwrite(tmp_path / "a.tif", plane, append=True)
    assert_reads_as(tmp_path / "a.tif", np.moveaxis(RGB, -1, 0))


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".pgm", ".bmp"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
def test_a_truncated_file_is_refused_by_name(tmp_path, suffix, kept):
    path = tmp_path / f"cut{suffix}"
    Image.fromarray(np.random.default_rng(1).integers(0, 256, (64, 64), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match=f"cut{suffix}: "):
        io.read_image(path)


@pytest.mark.parametrize("side", [12_000, 100_000])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_declared_size_past_the_limit_is_refused(tmp_path, side):
    Image.fromarray(GREY).save(tmp_path / "a.png")
    png = bytearray((tmp_path / "a.png").read_bytes())
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    tifffile.imwrite(tmp_path / "a.tif", GREY, metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as tiff:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            tiff.pages[0].tags[tag].overwrite(side)
    for name in ("a.png", "a.tif"):
        with pytest.raises(ValueError, match="limit"):
            io.read_image(tmp_path / name)


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[{}]], object))
    with pytest.raises(ValueError, match="pickled"):
        io.read_image(tmp_path / "a.npy")


def test_a_stack_that_lost_its_last_pages_is_refused(tmp_path):
    path = tmp_path / "a.tif"
    Image.fromarray(GREY).save(path, save_all=True, append_images=[Image.fromarray(GREY)] * 3)
    with tifffile.TiffFile(path) as tiff:
        end = tiff.pages[2].offset
    path.write_bytes(path.read_bytes()[:end])
    with pytest.raises(ValueError, match="truncated"):
        io.read_image(path)
