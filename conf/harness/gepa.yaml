# @package _global_
# A baseline: the buttons, and a prompt that GEPA evolves over rollouts from the game's start.
resettable: true
harness:
  name: gepa
agent:
  tools: [press_buttons]
refiner:
  method: gepa
  model_free: false
