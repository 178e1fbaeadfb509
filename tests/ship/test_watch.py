# SPDX-License-Identifier: MIT
"""A command under "run" behaves as it would without it."""

import os
import pty
import signal
import subprocess
import sys

from fixtures import PROJECT, TestCase, write

RUN = f"""
import os, pathlib, sys
sys.path.insert(0, {str(PROJECT)!r})
from tools import drivers, watch
driver = drivers.Driver("libdriver.so", "icd.json")
sys.exit(watch.run(sys.argv[1:], dict(os.environ), pathlib.Path.cwd(), driver))
"""
USE = 'echo >> "$GPU_AV_USE_FILE"'

# Prints each signal that it gets, until SIGTERM.
LISTEN = """
import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print("ready", flush=True)
while (info := signal.sigwaitinfo(signal.valid_signals())).si_signo != signal.SIGTERM:
    print(info.si_signo, "relayed" if info.si_pid == os.getppid() else "direct", flush=True)
sys.exit(9)
"""


def watched(*command):
    return [sys.executable, "-B", "-c", RUN, *command]


class Watch(TestCase):
    def setUp(self):
        super().setUp()
        os.environ.pop("GPU_AV_USE_FILE", None)
        os.environ["TMPDIR"] = str(self.root / "tmp")
        (self.root / "tmp").mkdir()

    def run_(self, *command, **options):
        return subprocess.run(
            watched(*command), cwd=self.root, capture_output=True, text=True, timeout=60, **options
        )

    def listener(self, **options):
        command = watched(sys.executable, "-c", LISTEN)
        process = self.enter(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self.stderr, **options)
        )
        self.addCleanup(process.kill)
        self.assertEqual(process.stdout.readline(), b"ready\n")
        return process

    def test_an_errors_status_holds_however_the_program_ends(self):
        fail = 'printf "\\nexit 3\\nexit 4\\n" >> "$GPU_AV_USE_FILE"'
        asked = os.environ | {"MESA_GPU_AV_ON_ERROR": "exit:3"}
        self.assertEqual(self.run_("sh", "-c", fail, env=asked).returncode, 3)
        self.assertEqual(self.run_("sh", "-c", f"{USE}; exit 7", env=asked).returncode, 7)
        self.assertEqual(self.run_("sh", "-c", f"{fail}; kill $$", env=asked).returncode, -15)
        self.assertEqual(self.run_("sh", "-c", fail).returncode, 0)

        inner = ["env", "MESA_GPU_AV_ON_ERROR=exit:3", *watched("sh", "-c", fail)]
        result = self.run_("sh", "-c", '"$@"; echo $?', "sh", *inner)
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "3\n", ""))

    def test_paths_start_where_the_user_gave_them(self):
        given = {
            "MESA_GPU_AV_LOG": " a-%p.jsonl\r",
            "MESA_GPU_AV_SAVE": "/b",
            "MESA_GPU_AV_TRACE": "",
        }
        paths = '"$MESA_GPU_AV_LOG" "$MESA_GPU_AV_SAVE" "$MESA_GPU_AV_TRACE"'
        script = f'{USE}; cd /; printf "[%s]" {paths}'
        result = self.run_("sh", "-c", script, env=os.environ | given)
        self.assertEqual(result.stdout, f"[{self.root.resolve()}/a-%p.jsonl][/b][]")

    def test_arguments_input_and_status_pass(self):
        arguments = ["", "a b", "--", "-h", "*", "$HOME", "é"]
        script = f'{USE}; printf "[%s]" "$@"; cat; exit 7'
        result = self.run_("sh", "-c", script, "sh", *arguments, input="typed")
        self.assertEqual(result.stdout, "".join(f"[{text}]" for text in arguments) + "typed")
        self.assertEqual((result.returncode, result.stderr), (7, ""))

    def test_open_files_pass(self):
        with write(self.root / "file", "text").open() as file:
            result = self.run_("cat", f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
        self.assertEqual(result.stdout, "text")

    def test_ignored_and_blocked_signals_are_inherited(self):
        def prepare():
            for number in (signal.SIGHUP, signal.SIGINT, signal.SIGCHLD):
                signal.signal(number, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR2})

        command = ["grep", "^Sig[BI]", "/proc/self/status"]
        for function in (None, prepare):
            direct = subprocess.check_output(command, preexec_fn=function, text=True)
            self.assertEqual(self.run_(*command, preexec_fn=function).stdout, direct)

    def test_dies_of_the_commands_signal_and_leaves_no_file(self):
        for number in (signal.SIGINT, signal.SIGSEGV, signal.SIGPIPE, signal.SIGKILL):
            with self.subTest(number):
                result = self.run_("env", "--default-signal", "sh", "-c", f"kill -{number:d} $$")
                self.assertEqual(result.returncode, -number)
                self.assertNotIn("Traceback", result.stderr)
                self.assertEqual(list((self.root / "tmp").iterdir()), [])

    def test_signals_reach_the_command(self):
        process = self.listener()
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGUSR1, signal.SIGRTMIN):
            process.send_signal(number)
            self.assertEqual(process.stdout.readline(), b"%d relayed\n" % number)
        process.terminate()
        self.assertEqual(process.wait(60), 9)

    def test_control_c_arrives_once(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        name = os.ttyname(terminal)
        process = self.listener(
            start_new_session=True, preexec_fn=lambda: os.close(os.open(name, os.O_RDWR))
        )
        # Stopped, the launcher cannot relay a copy so soon that the two would merge.
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        os.write(keyboard, b"\x03")
        self.assertEqual(process.stdout.readline(), b"%d direct\n" % signal.SIGINT)
        process.send_signal(signal.SIGCONT)
        self.assertEqual(process.stdout.readline(), b"%d relayed\n" % signal.SIGCONT)

    def test_killing_the_launcher_kills_the_command(self):
        process = self.listener()
        process.kill()
        self.assertEqual(process.communicate(timeout=60)[0], b"")

    def test_only_an_unused_driver_is_reported(self):
        self.assertIn("true never used our drivers", self.run_("true").stderr)
        self.assertEqual(self.run_(*watched("sh", "-c", USE)).stderr, "")
        self.assertEqual(self.run_(*watched("true")).stderr.count("never used"), 1)
        absent = self.run_("absent")
        self.assertEqual(absent.returncode, 127)
        self.assertRegex(absent.stderr, r"^gpu-av: error: cannot run absent: [^\n]*\n$")

    def test_a_library_that_the_driver_lacks_is_named(self):
        write(self.root / "empty.c", "int value;")
        for name, flags in (("gone", []), ("driver", ["-Wl,--no-as-needed", "-L.", "-lgone"])):
            command = ["cc", "-shared", "-o", f"lib{name}.so", "empty.c", *flags]
            subprocess.run(command, cwd=self.root, check=True)
        self.assertIn("cannot be loaded without:\n  libgone.so\n", self.run_("true").stderr)
        os.environ["LD_LIBRARY_PATH"] = str(self.root)
        self.assertIn("made no Vulkan device", self.run_("true").stderr)
