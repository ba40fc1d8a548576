from .hierarchy import Hierarchy as Hierarchy
from .methods import oversegment as oversegment
from .parameters import METHODS as METHODS
from .parameters import OversegmentParameters as OversegmentParameters
from .parameters import scale_counts as scale_counts
from .watershed import watershed_hierarchy as watershed_hierarchy
from .watershed import watershed_scales as watershed_scales
