"""Find the images and classes of a recognition data set: PASCAL VOC, or one folder a class."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .files import PathLike, list_images, read_lines, reading, subfolders

MAX_TRAINING_IMAGES = 20_000  # the kernel matrix grows with their square
_VALIDATION_NAMES = ("val", "valid", "validation", "test")
_HELD_OUT = 3  # of unsplit class folders, every third image is for validation

Split = dict[Path, np.ndarray]
"""Each image's truth for each class: 1 (present), -1 (absent) or 0 (difficult, so left out)."""


@dataclass(frozen=True)
class ImageSet:
    """Images to train on, and others to score on."""

    classes: list[str]
    train: Split
    val: Split


def read_image_set(folder: PathLike) -> ImageSet:
    """List a data set, without opening its images.

    Parameters
    ----------
    folder
        A VOC folder, with `JPEGImages` and `ImageSets/Main`, or the folder above it; or `train` and `val`
        folders that each hold one folder a class; or just one folder a class, of which every third image
        is held out.
    """
    root = Path(folder)
    children = subfolders(root)
    years = [place for place in (root, *children.values()) if (place / "ImageSets" / "Main").is_dir()]
    if len(years) > 1:
        raise ValueError(f"{root} holds several VOC folders. Name one: {', '.join(map(str, years))}.")
    images = _read_voc(years[0]) if years else _read_class_folders(root, children)
    if len(images.train) > MAX_TRAINING_IMAGES:
        raise ValueError(
            f"{root} has {len(images.train):,} training images; the limit is {MAX_TRAINING_IMAGES:,}."
        )
    if both := sorted(images.train.keys() & images.val.keys()):
        raise ValueError(
            f"{both[0]} is listed for both training and validation, which would flatter the score."
        )
    return images


def _read_voc(root: Path) -> ImageSet:
    lists = root / "ImageSets" / "Main"
    classes = sorted(path.name.removesuffix("_train.txt") for path in lists.glob("[!.]*_train.txt"))
    if not classes:
        raise ValueError(f"{lists} has no class lists, such as cat_train.txt.")
    files = {path.stem: path for path in list_images(root / "JPEGImages")}
    splits = []
    for split in ("train", "val"):
        names = list(_read_list(lists / f"{split}.txt", labelled=False))
        truth = np.array([_truths(lists / f"{name}_{split}.txt", names) for name in classes], np.int8).T
        paths = [files.get(name, root / "JPEGImages" / f"{name}.jpg") for name in names]
        splits.append(dict(zip(paths, truth, strict=True)))
    return ImageSet(classes, *splits)


def _truths(path: Path, names: list[str]) -> list[int]:
    labels = _read_list(path, labelled=True)
    if missing := [name for name in names if name not in labels]:
        raise ValueError(f"{path}: It has no line for {len(missing):,} of the images, first {missing[0]}.")
    return [labels[name] for name in names]


def _read_list(path: Path, labelled: bool) -> dict[str, int]:
    """The lines `name` or, if `labelled`, `name label`."""
    labels: dict[str, int] = {}
    with reading(path):
        for number, line in enumerate(read_lines(path), 1):
            if not line.strip():
                continue
            *name, label = line.strip().rsplit(None, 1) if labelled else (line.strip(), "0")
            if not name or label not in ("1", "+1", "0", "-1"):
                raise ValueError(
                    f"Line {number} should be a name, a space and 1, 0 or -1; got {line.strip()[:80]!r}."
                )
            if labels.setdefault(name[0], int(label)) != int(label):
                raise ValueError(f"Line {number} gives {name[0]} a second, different label.")
        if not labels:
            raise ValueError("It lists no images.")
    return labels


def _read_class_folders(root: Path, children: dict[str, Path]) -> ImageSet:
    held_out = next((children[name] for name in _VALIDATION_NAMES if name in children), None)
    # A folder called train that holds images is a class: the vehicle.
    is_split = "train" in children and bool(subfolders(children["train"]))
    folders = subfolders(children["train"]) if is_split else children
    if len(folders) < 2:
        raise ValueError(
            f"{root} is not a data set. It needs ImageSets/Main and JPEGImages, as in PASCAL VOC, or "
            "at least two folders of images, one for each class, directly in it or under train and val."
        )
    truths = dict(zip(folders, 2 * np.eye(len(folders), dtype=np.int8) - 1, strict=True))
    train: Split = {}
    val: Split = {}
    for name, folder in folders.items():
        images = list_images(folder)
        if not is_split and len(images) < 2:
            raise ValueError(f"{folder}: A class needs two images, one to train on and one to score on.")
        held = set() if is_split else set(images[1::_HELD_OUT])
        for image in images:
            (val if image in held else train)[image] = truths[name]
    for name, folder in (subfolders(held_out) if is_split and held_out else {}).items():
        if name not in truths:
            raise ValueError(f"{folder}: This class has no folder in {children['train']}.")
        val |= dict.fromkeys(list_images(folder), truths[name])
    if not val:
        raise ValueError(f"{root} has a train folder, but no val folder with one folder for each class.")
    return ImageSet([folder.name for folder in folders.values()], train, val)
