"""What runs inside a cell.

It imports only the standard library, pytest, NumPy, torch and Triton, so it cannot disturb what a user pinned.
The host shares the modules that need the standard library alone, such as `results`, `verdict` and `job`.
"""
