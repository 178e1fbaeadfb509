# SPDX-License-Identifier: MIT
"""A sparse buffer's whole range is valid, resident or not, until it is destroyed."""

from harness import U64, Case
from harness.stock import MOVE

MEGABYTE = 1 << 20


def test(case: Case) -> None:
    gpu = case.start("sparseBinding", "sparseResidencyBuffer")
    answers = gpu.buffer("answers", [9] * 3)
    size = 3 * MEGABYTE - 64
    sparse = gpu.sparse_buffer("sparse", size, resident=MEGABYTE)
    sparse.write([6])
    base = sparse.address()
    gpu.use(MOVE)
    for answer, offset in enumerate([0, size - 4, size]):
        gpu.dispatch(push=[U64(base + offset), answers.address(4 * answer)])
    gpu.submit()

    gpu.expect.error(
        "address-bounds", address=base + size, resource={"name": "sparse", "size": size}
    )
    answers.expect([6])

    sparse.destroy()
    gpu.dispatch(push=[base, answers.address()])
    gpu.submit()
    gpu.expect.error("address-bounds", address=base, resource={"name": "sparse", "freed": True})
    answers.expect([0])
