"""Check every goal for speed in one run. It needs a display, and takes about an hour.

xvfb-run -a -s "-screen 0 1366x768x24" python -m benchmarks DATA_FOLDER
"""

import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

from . import goals

PARTS = "engine", "scaling", "window", "jobs"
CHECKS = "tests/cli/test_frame.py", "tests/cli/test_folder_jobs.py"  # what --help loads, and a killed worker

# Each part has a process of its own, so that none inherits another's memory or threads.
with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
    figures = [figure for part in pool.map(goals.figures_of, PARTS) for figure in part]
goals.summarise(figures)
sys.exit(subprocess.call([sys.executable, "-m", "pytest", "-q", "--disable-warnings", *CHECKS]))
