# @package _global_
# As minimal, with the six general modules. harness.start=modules gives them to any other condition.
harness:
  name: modules
  start: modules
agent:
  tools: [press_buttons]
refiner:
  enabled: false
