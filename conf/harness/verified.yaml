# @package _global_
# Continual, with every edit checked. Each line is a switch of its own, for any condition.
harness:
  name: verified
refiner:
  strict_signatures: true
  tidy:
    enabled: true
  timing:
    enabled: true
  fit:
    enabled: true
checks:
  trials: true
  templates: true
  probation: true
  evidence: true
  confidence: true
