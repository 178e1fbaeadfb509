# SPDX-License-Identifier: MIT
"""./gpu-av report: sums up the logs of MESA_GPU_AV_LOG.

    reader -> run (findings, profile, heat) -> diff -> tables -> text, page, sarif, junit
                                            -> pprof, lcov

Text from a log is kept as it came, and each output makes it safe.
"""
