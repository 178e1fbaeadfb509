# SPDX-License-Identifier: MIT
"""./gpu-av bench: what checks and timing cost, beside the Khronos validation layer."""
