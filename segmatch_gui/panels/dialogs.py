"""Ask the user for a path. Each function returns None if they cancel."""

from pathlib import Path

from qtpy.QtWidgets import QFileDialog, QWidget


def ask_to_open(parent: QWidget, title: str, filters: str = "") -> Path | None:
    """An existing file. `filters` reads like "Tables (*.csv *.tsv);;Any file (*)"."""
    dialog = QFileDialog(parent, title, "", filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return ask(dialog)


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    """An existing folder."""
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return ask(dialog)


def ask_to_save(parent: QWidget, title: str, name: str, filters: str = "") -> Path | None:
    """A file to write, which the user has agreed to replace if it exists. `name` is a suggestion."""
    dialog = QFileDialog(parent, title, "", filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog itself adds a missing suffix, so that it asks about the file that will be written.
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.filterSelected.connect(lambda text: dialog.setDefaultSuffix(text.split("*")[1].strip(" )")))
    dialog.selectFile(name.replace("/", "_").replace("\\", "_"))
    return ask(dialog)


def ask(dialog: QFileDialog) -> Path | None:
    """Run a dialog to its end."""
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
