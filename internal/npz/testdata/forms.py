"""Write forms.npz: one small array in the forms that NumPy saves."""

import numpy as np

plain = np.arange(24).reshape(2, 3, 4)
np.savez_compressed(
    "forms.npz",
    float64=plain.astype("f8"),
    float32=plain.astype("f4"),
    float16=plain.astype("f2"),
    big_endian=plain.astype(">f4"),
    int64=plain.astype("i8"),
    int32=plain.astype("i4"),
    uint8=plain.astype("u1"),
    fortran=np.asfortranarray(plain.astype("f8")),
    text=np.array(["Zoë", "a"]),
    bytes=np.array([b"ab", b"c"]),
    identifiers=np.array([2**60, 2**60 + 1]),
    missing=np.asfortranarray(np.where(plain == 6, np.nan, plain)),
    objects=np.array(["a", None]),
    complex=plain.astype("c8"),
    records=np.zeros(2, dtype=[("a", "f8")]),
)
