# @package _global_
# For a model too small to read a map. Modules sum up each step, and the model is sent that alone.
# Rules refine it, after each talk and in each new place.
harness:
  name: starter
  start: starter
agent:
  tools: [press_buttons]
  stateless: true
refiner:
  model_free: true
  warmup: 5
  every: 20
  timing:
    enabled: true
