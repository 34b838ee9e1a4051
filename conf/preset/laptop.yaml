# SmolLM2-135M on Lantern, with the oracles as judge and teacher: no key and no GPU. See docs/student.md.
model: tiny
model.temperature: 0.4
harness: starter
world: [11, 12, 13]

lora: {rank: 8, alpha: 16, layers: 14}

# The oracle shows the first act twice.
demonstrations: {worlds: [1, 2], steps: 140}
warmup:
  sft: {epochs: 4, rate: 2e-3, batch: 8, clip: 1, guard.probes: 4}
  grpo: {steps: 4, states: 4, rate: 2e-5, guard.probes: 4}

colearn: {students: one, iterations: 4, steps: 128, shards: null}
train: {epochs: 1, rate: 1e-3, batch: 12, clip: 1, guard.probes: 4}
