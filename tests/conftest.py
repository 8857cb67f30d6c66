from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=100, derandomize=True, deadline=None, suppress_health_check=HealthCheck
)
settings.register_profile(
    "long", settings.get_profile("quick"), max_examples=3000, derandomize=False
)
settings.load_profile("quick")
