"""Tests that need a program skip without it, except in CI, which must have installed it."""

import os

import pytest


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found
