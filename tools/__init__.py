# SPDX-License-Identifier: MIT
"""What ./gpu-av runs: set-up, building, running, testing and linting."""
