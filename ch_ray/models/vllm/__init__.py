"""vLLM: a client that swaps adapters and sends tokens, and a server that ch starts and supervises."""
