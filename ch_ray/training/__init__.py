"""What `ch warmup` and `ch colearn` do around the loop: settings, checks, the folder, a cluster."""
