"""Counts the normalized seeds of orders 6, 8 and 10 by quarters: two halves of the symbols, two halves of the board.

Let k = n/2. Let f_d(S) be the number of ways for a half whose diagonal cells form the derangement d to cover exactly
the cells S, and let S′ be the other cells. Then

    count     = Σ_p choices(p) · Σ_{d,e} 2^(k − c(d, e)) · M_p[d, e]     board.py, fillings.py
    M_p[d, e] = Σ_shards weight · Σ_{S in the shard} f_d(S) · f_e(S′)    units.py, counter.py, pair.py
    f_d       = incidence · links · dense table                          incidence.py, links.py, dense.py, multiply.py

Here p is the pattern, choices(p) is C(k, p), doubled unless 2p = k, and c(d, e) is the number of cycles of d⁻¹e. The
last line is a product of three matrices, so the work is additions of whole vectors.

Order 10 has 44 derangements and 1,382,808 shards. It visits 5.5·10¹¹ footprints S, with 88 values of f and 1,936
products each. docs/benchmarks.md has the times.

The method is this project's own. docs/quarters.md explains it and defines its vocabulary.

Sources:
    OEIS A274171, https://oeis.org/A274171, has the counts of orders 6 and 8 that it is checked against.
    G. E. Pibiri and R. Trani, "PTHash: Revisiting FCH Minimal Perfect Hashing", SIGIR 2021, describes perfect hashing
        by buckets and pilots, as in cuts.py.
"""
