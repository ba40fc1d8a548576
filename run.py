"""Install SegMatch into a virtual environment in this checkout, then start it.

    python3 run.py                  open the window on a sample
    python3 run.py ARGUMENT...      run `segmatch ARGUMENT...`
    python3 run.py test [PYTEST...] run the tests, on a virtual screen on Linux
    python3 run.py lint             run ruff, mypy, import-linter and npe2

Put --pyqt5 first to use PyQt5 in place of PyQt6. Only Python 3.11 or newer is needed beforehand.
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
MANIFEST = "plugins/napari_segmatch/napari.yaml"
LINTERS = [
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy"],
    ["lint-imports"],
    ["npe2", "validate", MANIFEST],
]

# What Qt's wheels load from the system on Linux, and the Debian or Ubuntu package of each.
LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libGLX_mesa.so.0": "libglx-mesa0",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libgssapi_krb5.so.2": "libgssapi-krb5-2",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libXext.so.6": "libxext6",
    "libSM.so.6": "libsm6",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xinerama.so.0": "libxcb-xinerama0",
}


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything has checked the version
        sys.exit(f"SegMatch needs Python 3.11 or newer; this is {sys.version.split()[0]}.")
    binding, words = ("pyqt5", words[1:]) if words[:1] == ["--pyqt5"] else ("pyqt6", words)
    task = words[0] if words else ""
    if task == "lint":
        programs = environment(binding, "test", "lint")
        return max(subprocess.call([programs / name, *rest], cwd=ROOT) != 0 for name, *rest in LINTERS)
    if task == "test":
        install_system_packages(virtual_screen=True)
        os.chdir(ROOT)
        return become([environment(binding, "test") / "python", "-m", "pytest", *words[1:]])
    if not task.startswith("-") and not (ROOT / "segmatch_gui" / "cli" / f"{task}.py").is_file():
        install_system_packages(virtual_screen=False)
    return become([environment(binding, "cluster") / "segmatch", *words])


def become(command: list[str | Path]) -> int:
    """Run a command in this process's place, so that signals reach it. Windows can only wait for it."""
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


def environment(*extras: str) -> Path:
    """The folder of programs of an environment with these extras, the first of which is the Qt binding."""
    folder = ROOT / (".venv" if extras[0] == "pyqt6" else f".venv-{extras[0]}")
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not shutil.which("pip", path=programs):
        install([sys.executable, "-m", "venv", folder], "On Debian and Ubuntu, install python3-venv first.")
    # A stamp for each extra saves asking pip again until the requirements change or the checkout moves.
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    stamps = [folder / f"installed-{extra}" for extra in extras]
    if not all(stamp.is_file() and stamp.read_text() == wanted for stamp in stamps):
        print(f"Installing SegMatch into {folder}. The first time takes a few minutes.", file=sys.stderr)
        install(
            [programs / "python", "-m", "pip", "install", "--quiet", "--editable", f".[{','.join(extras)}]"]
        )
        for stamp in stamps:
            stamp.write_text(wanted)
    return programs


def install(command: list[str | Path], advice: str = "") -> None:
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit(f"This failed: {' '.join(map(str, command))}\n{advice}".strip())


def missing_system_packages(virtual_screen: bool) -> list[str]:
    missing = ["xvfb"] if virtual_screen and not shutil.which("Xvfb") else []
    for library, package in LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def install_system_packages(virtual_screen: bool) -> None:
    """Install what Qt lacks if that needs no password, else name it."""
    missing = missing_system_packages(virtual_screen) if sys.platform == "linux" else []
    if not missing:
        return
    prefix = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    if shutil.which("apt-get") and (not prefix or shutil.which("sudo")):
        print(f"Installing system packages: {' '.join(missing)}", file=sys.stderr)
        apt = [*prefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.call([*apt, "update"], stdout=sys.stderr)
        subprocess.call([*apt, "install", "--no-install-recommends", *missing], stdout=sys.stderr)
    if missing := missing_system_packages(virtual_screen):
        print(
            "Qt may not start without some system packages. On Debian and Ubuntu, run:\n"
            f"    sudo apt-get install {' '.join(missing)}",
            file=sys.stderr,
        )


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
