"""What every layer shares: input checks, parameter models, progress, threads and compilation."""
