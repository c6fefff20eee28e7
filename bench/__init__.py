"""Measures boltzkit beside dwave-samplers and OpenJij. Start it with `bench/run`."""
