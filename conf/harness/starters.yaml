# @package _global_
# As minimal, with the six general modules. harness.start=starters gives them to any other condition.
harness:
  name: starters
  start: starters
agent:
  tools: [press_buttons]
refiner:
  enabled: false
