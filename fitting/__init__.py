"""Scripts that rebuild the weights that the project ships."""

import coach  # noqa: F401  # first, since it turns the dependencies' telemetry off
