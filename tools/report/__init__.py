# SPDX-License-Identifier: MIT
"""./gpu-av report: sums up the logs of MESA_GPU_AV_LOG.

    reader -> run (findings, profile, frames) -> diff -> tables -> text, page, sarif, junit

Text from a log is kept as it came, and each output makes it safe.
"""
