# The paper's co-learning on Red, on two GPUs of 141 GB: one serves the student, and one trains it.
# Give rom=, and warmup.runs= with runs that the teacher has played.
game: red
model: vllm
model.name: google/gemma-4-26B-A4B-it
model.serve: true
model.max_output_tokens: 2048
pool.gpus: 2
colearn:
  iterations: 20
  steps: 256
  shards: 10
  device: cuda:1
lora.rank: 256
train:
  rate: 5e-6
  epochs: 3
  max_tokens: 8192
judge:
  model: gemini-flash
  form: pairwise
  window: 8
  stride: 8
  # All but a clear advance is relabelled, as in the authors' launch notes.
  threshold: 1
  usd: 50
teacher:
  model: gemini-pro
  usd: 200
# Rough, and only for --dry-run where the model's own config cannot be had.
shape: {billions: 26, layers: 30, hidden: 2816, intermediate: 2112, queries: 4096, keys: 2048, vocabulary: 262144}
