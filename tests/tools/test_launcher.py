# SPDX-License-Identifier: MIT
"""./gpu-av itself, with the real Meson and ninja, on a Mesa of one small library."""

import os
import shutil
import signal
import subprocess

from fixtures import PROJECT, TestCase, script, write

from tools import drivers
from tools.layout import locked
from tools.variants import VARIANTS

MESA_BUILD = """
project('mesa', 'c')
test('one of Mesa', find_program('false'))
flags = get_option('gpu-av-c-args')
ours = files('src/gpu_av/ours.c')
hook = include_directories('src')
"""
LAVAPIPE_BUILD = """
shared_library('vulkan_lvp', ours, include_directories : hook, link_args : flags,
               c_args : [flags, '-DFEATURE=' + get_option('gpu-av').enabled().to_int().to_string()])
"""
OURS = """
#include <stdlib.h>
#include "hook.h"
int value(void) { return FEATURE * (HOOK + 1); }
int overflow(int index) { volatile int *p = calloc(1, 4); return p[index]; }
"""
# Calls a function of the library that lies beside a driver's manifest.
CALL = """
import ctypes, os, sys
library = os.path.dirname(os.environ[sys.argv[1]]) + "/libvulkan_lvp.so"
print(getattr(ctypes.CDLL(library), sys.argv[2])(1))
"""
TOP_BUILD = """
project('mesa-gpu-av', 'c')
subproject('mesa')
subdir('examples/demo')
subdir('tests/executor')
foreach name : ['good', 'bad']
  test(name, find_program('tests' / name), protocol : 'tap', suite : name)
endforeach
alias_target('gpu-av-tests', demo)
"""
EXECUTOR_BUILD = "custom_target(output : 'libamdgpu_emu.so', command : ['touch', '@OUTPUT@'])"
DEMO = '#include <stdio.h>\n#include <stdlib.h>\nint main(void) { puts(getenv("MESA_GPU_AV")); }'


def small_mesa():
    """Return a Mesa with the real one's options and target paths."""
    names = {name for variant in VARIANTS.values() for name in variant.options}
    kinds = {"gpu-av": "feature", "gpu-av-c-args": "array"}
    options = [name[5:] for name in names if name.startswith("mesa:")]
    files = {
        "meson.build": MESA_BUILD,
        "meson.options": "".join(
            f"option('{name}', type : '{kinds.get(name, 'string')}')\n" for name in options
        ),
        "src/hook.h": "#define HOOK 10\n",
        "src/amd/common/amdgpu_devices.c": '.name = "renoir",\n.name = "navi21",\n',
    }
    for target in drivers.by_name("lavapipe").targets + drivers.by_name("radv-shim").targets:
        directory, name = os.path.split(target.removeprefix("subprojects/mesa/"))
        build = f"{directory}/meson.build"
        if build not in files:
            files["meson.build"] += f"subdir('{directory}')\n"
        rule = f"custom_target(output : '{name}', command : ['touch', '@OUTPUT@'])\n"
        files[build] = files.get(build, "") + (LAVAPIPE_BUILD if "_lvp.so" in name else rule)
    return files


class LauncherTestCase(TestCase):
    def setUp(self):
        super().setUp()
        self.layout, _ = self.checkout("a checkout", small_mesa())
        checkout = self.layout.checkout
        shutil.copytree(PROJECT / "tools", checkout / "tools")
        shutil.copy(PROJECT / "gpu-av", checkout)
        shutil.copy(PROJECT / "meson.options", checkout)
        write(checkout / "meson.build", TOP_BUILD)
        write(checkout / "examples/demo/meson.build", "demo = executable('demo', 'demo.c')")
        write(checkout / "examples/demo/demo.c", DEMO)
        write(checkout / "tests/executor/meson.build", EXECUTOR_BUILD)
        self.ours = write(checkout / "src/gpu_av/ours.c", OURS)
        self.call = write(self.root / "call.py", CALL)
        script(
            checkout / "tests/good",
            f"echo 1..2; [ $(python3 {self.call} VK_DRIVER_FILES value) = 11 ] && echo ok 1\n"
            f"[ $(python3 {self.call} GPU_AV_PLAIN_ICD value) = 0 ] && echo ok 2",
        )
        script(checkout / "tests/bad", "echo 1..2; echo ok 1; echo not ok 2; echo '# why'")
        script(self.layout.cache / "glslang-15.1.0/bin/glslangValidator", "echo 11:15.1.0")
        for name in ("MESA_GPU_AV", "GPU_AV_MESA_TARBALL", "ASAN_OPTIONS", "GPU_AV_USE_FILE"):
            os.environ.pop(name, None)

    def start(self, *arguments, **variables):
        return subprocess.Popen(
            [self.layout.checkout / "gpu-av", *arguments],
            env=os.environ | variables,
            cwd=self.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def launch(self, *arguments, status=0, **variables):
        """Return the launcher's stdout and stderr, having checked its exit status."""
        process = self.start(*arguments, **variables)
        stdout, stderr = process.communicate(timeout=120)
        self.assertEqual(process.returncode, status, stdout + stderr)
        return stdout, stderr

    def value(self):
        return self.launch("run", "--", "python3", self.call, "VK_DRIVER_FILES", "value")[0]

    def is_built(self, driver):
        targets = drivers.by_name(driver).targets
        return all((self.layout.build("release") / target).exists() for target in targets)


class Run(LauncherTestCase):
    def test_edits_of_our_files_and_of_hooks_are_rebuilt(self):
        self.assertEqual(self.value(), "11\n")
        write(self.ours, OURS.replace("HOOK + 1", "HOOK + 2"))
        self.assertEqual(self.value(), "12\n")
        write(self.layout.mesa / "src/hook.h", "#define HOOK 20\n")
        self.assertEqual(self.value(), "22\n")

        self.launch("patches", "--into", "hook", "--message", "util: add a hook", "src/hook.h")
        patch = self.layout.patches / "0001-hook.patch"
        write(patch, patch.read_text().replace("+#define HOOK 20", "+#define HOOK 30"))
        self.assertEqual(self.value(), "32\n")

        write(self.ours, "not C")
        stdout, stderr = self.launch("run", "--", "echo", "ran", status=1)
        self.assertEqual(stdout, "")
        self.assertRegex(stderr, r"(?s)ours\.c.*the release build failed")

    def test_up_to_date_run_is_just_the_command(self):
        self.launch("build")
        with locked(self.layout.work):
            stdout, stderr = self.launch("run", "--", "echo", "--", "-v")
        self.assertEqual(stdout, "-- -v\n")
        self.assertRegex(stderr, r"^gpu-av: warning: echo never used our drivers.*\n$")
        self.launch("run", "sh", "-c", "exit 7", status=7)
        self.launch("run", "--", "sh", "-c", "kill -PIPE $$", status=-signal.SIGPIPE)
        self.assertIn("cannot run absent", self.launch("run", "--", "absent", status=127)[1])

        show = ("run", "--", "printenv", "MESA_GPU_AV")
        self.assertEqual(self.launch(*show)[0], "1\n")
        self.assertEqual(self.launch(*show, MESA_GPU_AV="time")[0], "time\n")
        self.assertEqual(self.launch(*show, MESA_GPU_AV="")[0], "\n")

    def test_each_command_builds_only_what_it_needs(self):
        self.assertEqual(self.launch("demo", MESA_GPU_AV="0")[0], "1\n")
        self.assertEqual(self.launch("demo", "--words", "lines")[0], "lines\n")
        self.assertFalse(self.is_built("lavapipe"))
        self.launch("run", "--", "true")
        self.assertTrue(self.is_built("lavapipe"))
        self.assertFalse(self.is_built("radv"))
        self.launch("run", "--driver", "radv", "--", "true")
        self.assertTrue(self.is_built("radv"))

    def test_build_waits_for_the_lock(self):
        with locked(self.layout.work):
            process = self.start("build")
            self.assertIn("waiting for another command", process.stderr.readline())
            self.assertFalse(self.layout.build("release").exists())
        process.communicate()
        self.assertTrue(self.is_built("lavapipe"))

    def test_failed_configuration_is_shown_and_resumed(self):
        write(self.layout.checkout / "meson.build", TOP_BUILD + "error('a typo')")
        self.assertIn("a typo", self.launch("build", status=1)[1])
        write(self.layout.checkout / "meson.build", TOP_BUILD)
        self.assertIn("configuring", self.launch("build")[1])
        self.assertNotIn("configuring", self.launch("build")[1])

    def test_sanitizer_watches_a_program_built_without_it(self):
        command = ("--", "python3", self.call, "VK_DRIVER_FILES", "overflow")
        stderr = self.launch("run", "--variant", "asan", *command, status=1)[1]
        self.assertRegex(stderr, r"(?s)heap-buffer-overflow.*ours\.c:5")


class Version(LauncherTestCase):
    def test_starts_with_mesas(self):
        self.assertRegex(self.launch("--version")[0], r"^gpu-av \d+\.\d+\.\d+\S*\n$")


class Env(LauncherTestCase):
    def exported(self, driver, **variables):
        lines = self.launch("env", "--driver", driver, **variables)[0]
        shell = subprocess.run(
            ["sh", "-c", f"{lines}env -0"], env={}, capture_output=True, text=True
        )
        return dict(entry.split("=", 1) for entry in shell.stdout.split("\0") if entry)

    def test_selects_the_driver_without_building_or_enabling(self):
        env = self.exported("lavapipe", LD_LIBRARY_PATH="/their libraries")
        self.assertIn("lvp_devenv_icd", env["VK_DRIVER_FILES"])
        self.assertEqual(env["GALLIUM_DRIVER"], "llvmpipe")
        self.assertRegex(env["LD_LIBRARY_PATH"], "release/.*/glx:.*/dri:/their libraries$")
        self.assertNotIn("MESA_GPU_AV", env)
        self.assertFalse(self.layout.build("release").exists())

    def test_zink_on_a_gpu_keeps_the_systems_vulkan_and_its_egl_vendor(self):
        for name in "10_nvidia.json", "50_mesa.json":
            (self.root / name).touch()
        env = self.exported("zink-gpu", __EGL_VENDOR_LIBRARY_DIRS=str(self.root))
        self.assertEqual(env["MESA_LOADER_DRIVER_OVERRIDE"], "zink")
        self.assertRegex(
            env["__EGL_VENDOR_LIBRARY_FILENAMES"], "^[^:]*release/[^:]*:.*nvidia.json$"
        )
        self.assertFalse({"VK_DRIVER_FILES", "LIBGL_ALWAYS_SOFTWARE"} & env.keys())

    def test_shim_poses_as_the_chip(self):
        env = self.exported("radv-shim:NAVI21")
        self.assertIn("radeon_devenv_icd", env["VK_DRIVER_FILES"])
        self.assertTrue(env["LD_PRELOAD"].endswith("/libamdgpu_noop_drm_shim.so"))
        self.assertEqual(env["AMDGPU_GPU_ID"], "navi21")

    def test_bad_arguments_are_named(self):
        for message, status, arguments in (
            ('unknown driver "anv"', 1, ("env", "--driver", "anv")),
            ('chip "x"; the shim has navi21, renoir', 1, ("build", "--driver", "radv-shim:x")),
            ("invalid choice: 'fast'", 2, ("build", "--variant", "fast")),
            ("unrecognized arguments: --fast", 2, ("build", "--fast")),
            ("name a command", 1, ("run", "--")),
            ("go with --into", 1, ("patches", "src/hook.h")),
            ('unknown linter "pylint"', 1, ("lint", "pylint")),
        ):
            self.assertIn(message, self.launch(*arguments, status=status)[1])


class Test(LauncherTestCase):
    def last_line(self, *arguments, status):
        return self.launch("test", *arguments, status=status)[0].splitlines()[-1]

    def test_cases_are_counted_and_filtered(self):
        self.assertEqual(self.last_line(status=1), "3 passed, 1 failed")
        self.assertEqual(self.last_line("--suite", "good", status=0), "2 passed, 0 failed")
        self.assertEqual(self.last_line("--", "bad", status=1), "1 passed, 1 failed")
        self.assertEqual(self.last_line("--suite", "none", status=1), "0 passed, 0 failed")
        self.assertIn("  not ok 2\n  # why\n", self.launch("test", "bad", status=1)[0])

    def test_sanitizers_need_only_the_variant(self):
        for name in ("asan", "tsan"):
            self.assertEqual(
                self.last_line("--variant", name, "good", status=0), "2 passed, 0 failed"
            )
