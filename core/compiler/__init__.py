"""The compiler support for kernels: the decorators, their disk cache, and bit and vector instructions.

A **kernel** is a function that Numba compiles and Python calls. A **helper** is one that only kernels call. Neither
allocates memory, so the caller passes in every buffer. A **word** is a 64-bit integer.
"""
