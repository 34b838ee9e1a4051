"""The warm-up: recorded play as lessons in the student's format, then SFT and offline GRPO."""
