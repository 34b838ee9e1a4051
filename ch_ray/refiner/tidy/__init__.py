"""No bloat: near-duplicates are merged, the unused retired, the proven kept, and a budget held."""
