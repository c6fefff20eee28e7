"""The parts that measure learning. Their peers are in requirements-learning.txt."""
