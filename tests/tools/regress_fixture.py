# SPDX-License-Identifier: MIT
"""Runs the real command line, with a driver that needs no build."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from fixtures import PROJECT, TestCase, write

MAIN = """
import os, resource, signal, sys
sys.path.insert(0, sys.argv.pop(1))
from tools import build, cli, launch
build.build_if_stale = lambda *arguments: None
launch.variables = lambda *arguments: {"VK_DRIVER_FILES": os.path.abspath("icd.json")}
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(cli.main(["regress", *sys.argv[1:]]))
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class RegressCase(TestCase):
    def setUp(self):
        super().setUp()
        write(self.root / "driver.so", "")
        write(self.root / "icd.json", json.dumps({"ICD": {"library_path": "./driver.so"}}))
        (self.root / "tmp").mkdir()
        self.env = {name: os.environ[name] for name in ("PATH", "GPU_AV_CACHE")}
        self.env["TMPDIR"] = str(self.root / "tmp")
        self.out = self.root / "out"

    def start(self, *arguments, **env):
        process = subprocess.Popen(
            [sys.executable, "-c", MAIN, PROJECT, *map(str, arguments)],
            cwd=self.root,
            env=self.env | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.enter(process)
        self.addCleanup(process.terminate)
        return process

    def finish(self, process, status):
        output = process.communicate(timeout=200)[0]
        self.assertEqual(process.returncode, status, output)
        self.assertNotIn("Traceback", output)
        self.assertEqual([*(self.root / "tmp").iterdir()], [])
        return output

    def wait_for(self, condition):
        deadline = time.monotonic() + 100
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def interrupt(self, process, pid_file, number):
        """Send the signal once a test hangs, and see that the test ends too."""
        self.wait_for(lambda: pid_file.exists() and pid_file.read_text())
        process.send_signal(number)
        self.finish(process, 130)
        self.wait_for(lambda: not is_running(int(pid_file.read_text())))

    def csv(self, directory=None):
        text = ((directory or self.out) / "results.csv").read_text()
        rows = [line.split(",") for line in text.splitlines()]
        self.assertEqual(rows, sorted(rows))
        return {name: status for name, status, seconds in rows if float(seconds) >= 0}

    def verdicts(self):
        rows = map(json.loads, (self.out / "verdicts.jsonl").read_text().splitlines())
        return {row["name"]: row for row in rows}

    def findings(self, kind):
        found = {name: v["on"].get("findings", {}).get(kind) for name, v in self.verdicts().items()}
        return {name: value for name, value in found.items() if value}
