"""The Qt dock: one module or folder a tab, and the parts they share."""
