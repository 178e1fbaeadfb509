# SPDX-License-Identifier: MIT
"""./gpu-av regress with piglit's real runner, on scripts that stand in for its tests."""

import gzip
import shutil
import signal
import xml.etree.ElementTree as ET

from fixtures import script, write
from regress_fixture import RegressCase

from tools import packages

PRELUDE = """
result() { echo "PIGLIT: {\\"result\\": \\"$1\\"}"; }
subtest() { echo "PIGLIT: {\\"subtest\\": {\\"$1\\": \\"$2\\"}}"; }
on() { [ -n "${MESA_GPU_AV-}" ]; }
record() { on && echo "{\\"v\\":1,$1}" >>"$MESA_GPU_AV_LOG"; }
# The batch's X server, if it is alive.  grep's status says nothing: any process may end meanwhile.
server() {
   grep -ls "(Xvfb) [^Z] $(cut -d" " -f4 /proc/$PPID/stat) " /proc/[0-9]*/stat | cut -d/ -f3
}
record '"type":"summary","shaders":1'
"""


class Scripts(RegressCase):
    def setUp(self):
        if not shutil.which("piglit", path=packages.search_path()):
            self.skipTest("piglit is not installed; ./gpu-av regress piglit installs it")
        super().setUp()

    def begin(self, tests, *arguments, **env):
        root = self.root / "piglit"
        profile = ET.Element("PiglitTestList")
        for number, (name, body) in enumerate(tests.items()):
            script(root / f"bin/test{number}", f"{PRELUDE}{body}\nresult pass")
            test = ET.SubElement(profile, "Test", type="gl", name=name)
            ET.SubElement(test, "option", name="command", value=f"['test{number}']")
            ET.SubElement(ET.SubElement(test, "environment"), "env", name="OWN", value=name)
        write(root / "tests/quick.meta.xml", "<Meta><Profile>part</Profile></Meta>")
        (root / "tests/part.xml.gz").write_bytes(gzip.compress(ET.tostring(profile)))
        common = ["--jobs", 1, "--reruns", 1, "--output", self.out]
        return self.start("piglit", *common, *arguments, PIGLIT_BUILD_DIR=str(root), **env)

    def test_crashes_flakes_subtests_and_errors(self):
        error = '"type":"error","check":"array-bounds","message":"m"'
        tests = {
            "g@fine, really": '[ "$OWN" = "g@fine, really" ] && [ "$DISPLAY" ] || exit 1',
            "g@crash": "on && kill -SEGV $$",
            "g@flake": f"on && mkdir {self.root}/failed && exit 1",
            "g@parts": "subtest old fail; subtest new pass; on && subtest new fail",
            "g@status": "subtest one pass; on && exit 1",
            "g@error": f"(record '{error}')",
            "g@words": "on && echo 'gpu-av: warning: MESA_GPU_AV: ignoring \"x\"' >&2",
        }
        output = self.finish(self.begin(tests), 1)
        expected = {
            "g@fine- really": "Pass",
            "g@crash": "Crash",
            "g@flake": "Flake",
            "g@parts": "Fail",
            "g@parts@old": "ExpectedFail",
            "g@parts@new": "Fail",
            "g@status": "Fail",
            "g@status@one": "Pass",
            "g@error": "Pass",
            "g@words": "Pass",
        }
        self.assertEqual(self.csv(), expected)
        self.assertIn("  g@parts\n    subtest new: Pass when off, Fail when on\n", output)
        self.assertEqual([*self.findings("errors")], ["g@error"])
        self.assertEqual(self.findings("warnings"), {"g@words": ['MESA_GPU_AV: ignoring "x"']})

    def test_a_hang_times_out_and_names_may_be_spelled_as_in_summaries(self):
        tests = {"g@hang": "on || exec sleep 100", "g@other": ""}
        names = write(self.root / "list", "G/Hang\r\n")
        output = self.finish(self.begin(tests, "--timeout=2", "--caselist", names), 0)
        self.assertIn("changed:\n  g@hang\n    Timeout when off, Pass when on\n", output)
        self.assertEqual([*self.csv()], ["g@hang"])

    def test_a_test_that_brings_the_x_server_down_costs_only_itself(self):
        tests = {
            "g@a": 'kill -KILL $(server); while [ "$(server)" ]; do sleep 0.01; done',
            "g@b": '[ "$(server)" ] || exit 1',
        }
        output = self.finish(self.begin(tests, "--on-first"), 0)
        self.assertIn("on:  1 Crash, 1 Pass", output)
        self.assertEqual(self.csv(), {"g@a": "ExpectedFail", "g@b": "Pass"})

    def test_radeonsi_runs_without_a_window_unless_a_platform_is_named(self):
        for platform, env in [
            ("surfaceless_egl", {"GALLIUM_DRIVER": "radeonsi"}),
            ("gbm", {"GALLIUM_DRIVER": "radeonsi", "PIGLIT_PLATFORM": "gbm"}),
            ("mixed_glx_egl", {"GALLIUM_DRIVER": "llvmpipe"}),
        ]:
            tests = {"g@platform": f'[ "$PIGLIT_PLATFORM" = {platform} ] || exit 1'}
            self.finish(self.begin(tests, **env), 0)
            self.assertEqual(self.csv(), {"g@platform": "Pass"})

    def test_an_interruption_ends_the_running_test(self):
        pid = self.root / "pid"
        process = self.begin({"g@hang": f"echo $$ >{pid}; exec sleep 200"})
        self.interrupt(process, pid, signal.SIGINT)

    def test_bad_input_is_named(self):
        output = self.finish(self.begin({}, "--profile", "slow"), 1)
        self.assertRegex(output, 'no profile "slow"; .* has part, quick')
        output = self.finish(self.begin({}, "--driver", "radv-shim"), 1)
        self.assertIn("leaves to the system", output)
