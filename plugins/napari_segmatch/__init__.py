"""The napari plugin of SegMatch."""
