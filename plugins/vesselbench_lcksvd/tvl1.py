"""The TV-L1 model's cartoon of a picture. OpenCV's solver is far slower, and gives 8 bits."""

import numpy as np
from numba import njit

from vesselbench import Array


def cartoon(picture: Array, fidelity: float, iterations: int, step: float) -> Array:
    """Return the u that minimises |∇u| + fidelity × |u - picture|, by Chambolle and Pock's method.

    Lines narrower than 2 / fidelity vanish from it, whatever their contrast. `step` is the primal
    step, best near the contrast of what is to vanish.
    """
    picture = np.pad(picture.astype(np.float32), 1, "edge")
    smooth = picture.copy()
    ahead, (down, across) = picture.copy(), np.zeros((2, *picture.shape), dtype=np.float32)
    steps = np.float32(step), np.float32(1 / (8 * step)), np.float32(step * fidelity)
    for _ in range(iterations):
        _iterate(picture, smooth, ahead, down, across, *steps)
        ahead[-1], ahead[:, -1] = ahead[-2], ahead[:, -2]  # no gradient leaves the picture
    return smooth[1:-1, 1:-1]


@njit(nogil=True, fastmath=True, cache=True, error_model="numpy")
def _iterate(
    picture: Array,
    smooth: Array,
    ahead: Array,
    down: Array,
    across: Array,
    primal_step: np.float32,
    dual_step: np.float32,
    pull: np.float32,
) -> None:
    height, width = picture.shape
    one = np.float32(1)
    for y in range(1, height - 1):
        here, below, p, q = ahead[y, 1:], ahead[y + 1, 1:], down[y, 1:], across[y, 1:]
        for x in range(width - 2):
            a = p[x] + dual_step * (below[x] - here[x])
            b = q[x] + dual_step * (here[x + 1] - here[x])
            shrink = one / max(one, np.sqrt(a * a + b * b))
            p[x], q[x] = a * shrink, b * shrink
        above, before, u, f = down[y - 1, 1:], across[y], smooth[y, 1:], picture[y, 1:]
        for x in range(width - 2):
            moved = u[x] + primal_step * (p[x] - above[x] + q[x] - before[x])
            moved -= max(-pull, min(pull, moved - f[x]))
            here[x] = moved + moved - u[x]
            u[x] = moved
