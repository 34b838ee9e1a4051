"""What ch_ray itself costs, measured with a model that answers at once from inside the Agent's process."""
