# SPDX-License-Identifier: MIT
"""./gpu-av report: sums up the logs of MESA_GPU_AV_LOG.

    reader -> run (findings, profile, frames) -> diff -> tables -> text, page, sarif, junit

Text from a log is kept as it came, and each output makes it safe.  Only host.py imports from
outside this package, so that an installation needs no checkout.
"""
