# SPDX-License-Identifier: MIT
"""The driver needs no static TLS, of which a process that loads it may have none left."""

import json
import subprocess
from pathlib import Path

from harness import Case


def test(case: Case) -> None:
    manifest = Path(case.settings.environment["VK_DRIVER_FILES"])
    library = manifest.parent / json.loads(manifest.read_text())["ICD"]["library_path"]
    dynamic = subprocess.check_output(["readelf", "--dynamic", library], text=True)
    assert "(NEEDED)" in dynamic
    assert "STATIC_TLS" not in dynamic
