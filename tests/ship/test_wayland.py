# SPDX-License-Identifier: MIT
"""A program presents to a Wayland compositor, is checked, and has its frames counted."""

import json
import os
import shutil
import subprocess
import time
import unittest

from fixtures import TestCase

FRAMES = 5


@unittest.skipUnless(shutil.which("weston"), "weston is not on PATH")
class Wayland(TestCase):
    def test_vkcube(self):
        self.root.chmod(0o700)
        log = self.root / "log.jsonl"
        env = {**os.environ, "XDG_RUNTIME_DIR": str(self.root), "WAYLAND_DISPLAY": "socket"}
        env.pop("DISPLAY", None)

        command = ["weston", "--no-config", "--backend=headless-backend.so", "--socket=socket"]
        weston = subprocess.Popen([*command, f"--log={self.root / 'weston.log'}"], env=env)
        self.addCleanup(weston.wait)
        self.addCleanup(weston.terminate)
        while weston.poll() is None and not (self.root / "socket").exists():
            time.sleep(0.02)

        cube = ["vkcube", "--wsi", "wayland"]
        if shutil.which("vkcube-wayland"):
            cube = ["vkcube-wayland"]
        env |= {"MESA_GPU_AV": "1", "MESA_GPU_AV_LOG": str(log)}
        result = subprocess.run(
            [*cube, "--c", str(FRAMES)], env=env, capture_output=True, text=True, timeout=120
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

        records = [json.loads(line) for line in log.read_text().splitlines()]
        frames = [record["frame"] for record in records if record["type"] == "frame"]
        self.assertEqual(frames[:FRAMES], list(range(FRAMES)))
        self.assertEqual((records[-1]["errors"], records[-1]["shaders"]), (0, 2))
