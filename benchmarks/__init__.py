"""Times the product beside its baselines: `make bench`. docs/performance.md gives the method."""

import os

# These libraries size their thread pools on import, and every baseline is for one thread.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
