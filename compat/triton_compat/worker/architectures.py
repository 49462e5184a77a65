"""The GPUs that cpu mode can stand in for: one typical card for each architecture."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Card:
    name: str
    capability: int
    multiprocessors: int
    memory_gib: int
    shared_kib: int
    """The most that one block can ask for."""
    threads_per_multiprocessor: int


CARDS = {
    f"sm_{card.capability}": card
    for card in (
        Card("NVIDIA A100-SXM4-80GB", 80, 108, 80, 163, 2048),
        Card("NVIDIA A10", 86, 72, 24, 99, 1536),
        Card("NVIDIA L40S", 89, 142, 48, 99, 1536),
        Card("NVIDIA H100 80GB HBM3", 90, 132, 80, 227, 2048),
        Card("NVIDIA B200", 100, 148, 180, 227, 2048),
        Card("NVIDIA GeForce RTX 5090", 120, 170, 32, 99, 1536),
    )
}
