# SPDX-License-Identifier: MIT
"""./gpu-av regress: runs an outside suite with the feature off and on, and lists what differs."""
