# @package _global_
# From scratch: every tool, and a Refiner.
harness:
  name: continual
refiner:
  model_free: false
