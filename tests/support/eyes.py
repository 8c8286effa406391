"""How far apart colours look, also to those who lack one kind of cone."""

from itertools import combinations

import numpy as np

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
EYES = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def linear(colour):
    channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)


def lab(colour, eye):
    xyz = TO_XYZ @ (EYES[eye] @ linear(colour)).clip(0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def closest(colours):
    """The least CIELAB distance between any two, with the eye and the pair."""
    return min(
        (round(float(np.linalg.norm(lab(a, eye) - lab(b, eye)))), eye, a, b)
        for a, b in combinations(colours, 2)
        for eye in EYES
    )


def contrast(a, b):
    """As WCAG defines it."""
    low, high = sorted(TO_XYZ[1] @ linear(each) + 0.05 for each in (a, b))
    return high / low
