# @package _global_
# Starts from bootstrap=PATH, and goes on refining it.
harness:
  name: bootstrap-updating
  start: null
refiner:
  model_free: false
