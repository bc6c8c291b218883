import os

from hypothesis import HealthCheck, settings

# The tests run side by side, and their matrices are tiny. A benchmark's baseline gets every core.
if not os.environ.get("LABELSPEC_BENCHMARK"):
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=20_000, derandomize=False)
settings.load_profile("quick")
