# One GPU of 80 GB, which the student's server and the Learner have in turn.
# On Lantern, with its oracles, so it needs no key and no ROM.
model: vllm
model.name: google/gemma-4-26B-A4B-it
model.serve: true
model.max_output_tokens: 2048
pool.gpus: 1
oracle_buttons: 8
demonstrations:
  worlds: [100, 101, 102, 103]
  steps: 300
colearn:
  iterations: 20
  steps: 256
  take_turns: true
lora.rank: 64
train:
  rate: 5e-6
  epochs: 3
  max_tokens: 8192
# Rough, and only for --dry-run where the model's own config cannot be had.
shape: {billions: 26, layers: 30, hidden: 2816, intermediate: 2112, queries: 4096, keys: 2048, vocabulary: 262144}
