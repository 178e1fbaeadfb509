# SPDX-License-Identifier: MIT
"""The contraction example ranks its unpinned formulas, with the residual first."""

from harness import Case, at_least


def test(case: Case) -> None:
    expect = case.run_demo("contraction", "contraction")
    found = expect.warning(check="contraction", file="fit.comp", ulps=at_least(1), n=3)
    ranked = sorted(found, key=lambda record: -record["ulps"])
    assert not expect.executes or "s2 - g * s12" in ranked[0]["source"]
    expect.warning(check="contraction", file="sprite.frag", ulps=1)
