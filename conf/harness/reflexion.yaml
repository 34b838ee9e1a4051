# @package _global_
# A baseline: the buttons, and the last three reflections on what went wrong.
harness:
  name: reflexion
agent:
  tools: [press_buttons]
refiner:
  method: reflexion
  model_free: false
