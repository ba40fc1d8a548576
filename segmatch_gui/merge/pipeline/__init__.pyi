from .hierarchy import DetailHierarchy as DetailHierarchy
from .parameters import SegmentParameters as SegmentParameters
from .steps import segment as segment
from .steps import segment_hierarchy as segment_hierarchy
