# SPDX-License-Identifier: MIT
"""The ways in which a test ends early."""


class Failure(Exception):
    """The driver did not do what the test expects."""


class Skip(Exception):
    """The device or the environment lacks something that the test needs."""
