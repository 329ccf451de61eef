"""Studies of real backends and models: probes, experiments and benchmarks."""
