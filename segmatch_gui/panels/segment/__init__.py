"""The Segment tab: the best preset and the oversegmenters."""
