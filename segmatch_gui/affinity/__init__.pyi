from .combine import checked_affinity as checked_affinity
from .combine import joint_affinity as joint_affinity
from .combine import mean_affinity as mean_affinity
from .model import Affinity as Affinity
from .parameters import AffinityParameters as AffinityParameters
from .sources import image_affinity as image_affinity
from .sources import label_affinity as label_affinity
from .sources import point_affinity as point_affinity
