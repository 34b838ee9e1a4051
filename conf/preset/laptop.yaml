# SmolLM2-135M on Lantern, with the oracles as judge and teacher: no key and no GPU. See docs/colearning.md.
model: tiny
model.temperature: 0.4
model.cpu_bf16: true
harness: starter
world: [11, 12, 13, 14]

lora: {rank: 8, alpha: 16, layers: 14}

# The oracle shows the first act four times.
demonstrations: {worlds: [1, 2, 3, 4], steps: 140}
warmup:
  sft: {epochs: 4, rate: 2e-3, batch: 12, clip: 1, guard.probes: 4}
  grpo: {steps: 4, states: 4, rate: 2e-5, guard.probes: 4}

teacher.within_sight: true
colearn: {students: one, iterations: 4, steps: 96, shards: null}
train: {epochs: 1, rate: 5e-4, batch: 16, clip: 1, guard.probes: 4}
