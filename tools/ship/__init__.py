# SPDX-License-Identifier: MIT
"""What leaves the checkout: installations, packages and the fork."""
