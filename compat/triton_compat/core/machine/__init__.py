"""What this machine has: its GPU, its memory, and packages that are tied to one torch."""
