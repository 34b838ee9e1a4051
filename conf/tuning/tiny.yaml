# @package _global_
# Offered every tool, the tiny model seldom picks the buttons. Its Refiner still edits all four parts,
# and early enough for a short run on a CPU to show two refinements.
agent:
  tools: [press_buttons]
refiner:
  # Below the floor. The paper's conditions turn this off.
  model_free: true
  warmup: 10
  every: 20
