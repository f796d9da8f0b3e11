"""Loubère walks, which fill a square by a fixed step and a fixed jump. See docs/loubere.md.

    the cell of the number n·j + i + 1 = start + i·step + j·(jump − step), modulo n, for i and j from 0 to n − 1

This holds for a walk that fills the square. The numbers with one j are a **loop**: a run of steps between two jumps.

Cost: walking a square and checking its sums takes about n² steps (`walk`, `classify`). Predicting the same verdict
takes a few greatest common divisors (`rules`).

Sources:
    These walks are classically known as the uniform step method. The rules in `rules` follow from the formula above,
    and the tests compare them with every walk of the small orders.
"""
