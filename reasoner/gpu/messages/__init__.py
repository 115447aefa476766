"""Relational message passing, as in NBFNet (Zhu et al. 2021) and ULTRA (Galkin et al. 2024).

For each edge (u, k, v) of weight c, node u receives from node v. A layer is

    m[u] = boundary[u] + Σ c · x[v] ⊙ table[k]
    x ← x + relu(LayerNorm(linear([x, m])))

and x starts as the boundary. A layer's weights are one array of [2 × dim + 3, dim]: the linear map by its
inputs, and then its bias, and the norm's gain and shift.
"""
