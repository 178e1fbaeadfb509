# SPDX-License-Identifier: MIT
"""The manual's commands parse, its quick ones do what it says, and it has every variable."""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import threading
import unittest
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import manual
from fixtures import PROJECT, needs_debug_build, script, write

from tools import cli, drivers, lint
from tools.console import Error
from tools.layout import Layout
from tools.regress import children
from tools.ship import reference

LAYOUT = Layout.of(PROJECT)
PAGES = manual.pages()

# What stands in for a placeholder whose value is checked.  Any other serves as it is.
EXAMPLES = {
    "D": "radv",
    "N": "1",
    "I/N": "1/2",
    "VARIANT": "debug",
    "LINTER": "mypy",
    "CHIP": "navi21",
}

# A line is run if it starts one of these commands in the checkout...
QUICK = r"\./gpu-av (demo|env|report|run|where)\b"
# ...unless it needs a GPU or another build, a program that set-up does not install, or minutes.
NOT_QUICK = r"--driver radv|--variant|glmark2|\./game|replay\.jsonl|my-program|tests/"

LAUNCHER = f"""
command=$1; shift
case $command in demo | env | run) set -- --variant debug "$@" ;; esac
exec {shlex.quote(str(PROJECT / "gpu-av"))} "$command" "$@"
"""


def shown(text: str) -> Iterator[tuple[str, str]]:
    return manual.commands(manual.blocks(text) + manual.spans(text))


def arguments(rest: str) -> list[str]:
    """Return the arguments of the command that starts this line, optional ones included."""
    rest = re.sub(r"\$\([^()]*\)", "X", rest).partition(")")[0]
    rest = re.sub(r"\[(\w+)\|[^]]*\]", r"\1", rest)
    rest = re.split(r"\s(?:[|;&<>#]|2>)", re.sub(r"[][]|\.\.\.", "", rest))[0]
    words = (word.split(":") for word in shlex.split(rest))
    return [":".join(EXAMPLES.get(part, part) for part in parts) for parts in words]


def fault(launcher: str, rest: str) -> str | None:
    """Return why the launcher would refuse the command, if it would."""
    argv = arguments(rest)
    installed = () if launcher == "./" else drivers.INSTALLABLE
    with redirect_stderr(io.StringIO()) as errors, redirect_stdout(io.StringIO()):
        try:
            args = cli.parse(argv, installed)
            if isinstance(getattr(args, "driver", None), str):
                drivers.by_name(args.driver)
        except Error as error:
            return str(error)
        except SystemExit as exit:
            # A sentence may name a command without giving its arguments.
            named = "are required" in errors.getvalue() and all(map(str.isalpha, argv))
            return errors.getvalue() if exit.code and not named else None
    return ", ".join(set(getattr(args, "linters", ())) - set(lint.LINTERS)) or None


class Commands(unittest.TestCase):
    def test_each_command_that_is_shown_parses(self) -> None:
        count = 0
        for page, text in PAGES.items():
            for launcher, rest in shown(text):
                count += 1
                with self.subTest(page=page, command=rest):
                    self.assertIsNone(fault(launcher, rest))
        self.assertGreater(count, 30)

    def test_a_stale_command_is_noticed(self) -> None:
        for text in (
            "    ./gpu-av check",
            "Use `./gpu-av build\n--fast` here.",
            '```\neval "$(./gpu-av env --driver anv)"\n```',
            "    A=1 ./gpu-av run \\\n       --variant fast -- vkcube",
            "| `./gpu-av lint [pylint]` |",
            "    ~/x/bin/gpu-av build",
        ):
            with self.subTest(text):
                ((launcher, rest),) = shown(text)
                self.assertTrue(fault(launcher, rest))

    def test_each_page_with_a_quick_command_is_followed(self) -> None:
        for page in [page for page, text in PAGES.items() if quick_lines(text)]:
            name = f"test_{Path(page).stem.lower().replace('-', '_')}"
            self.assertTrue(hasattr(Examples, name), f"{page} needs Examples.{name}, or NOT_QUICK")

    def test_each_command_has_help(self) -> None:
        for name in {arguments(rest)[0] for text in PAGES.values() for _, rest in shown(text)}:
            with self.subTest(name), redirect_stdout(io.StringIO()) as output:
                with self.assertRaises(SystemExit) as exit:
                    cli.parse([name, "--help"])
                self.assertEqual(exit.exception.code, 0)
                self.assertIn(f"usage: ./gpu-av {name} [-h]", output.getvalue())


def quick_lines(text: str) -> list[str]:
    lines = manual.blocks(text)
    return [line for line in lines if re.search(QUICK, line) and not re.search(NOT_QUICK, line)]


def steady(line: str) -> str:
    """Mask what depends on the machine: a shader's hash, an invocation, and rounding."""
    line = re.sub(r"\b[0-9a-f]{16}\b|\(\d+, 0, 0\)|[\d,]+ ULPs?|\d\.\d{4,}(e-\d+)?", "X", line)
    return " ".join(line.split())


@needs_debug_build
class Examples(unittest.TestCase):
    """Runs lines of the manual in a shell, as they stand.

    There "./gpu-av" takes the debug build, "vkcube" ends after three frames, and "./program" is
    the demo.  The environment has nothing of the tests', which would select the driver already.
    """

    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.root = Path(directory.name)
        script(self.root / "gpu-av", LAUNCHER)
        (self.root / "program").symlink_to(LAYOUT.build("debug") / drivers.DEMO)
        script(self.root / "bin/vkcube", f"exec {shutil.which('vkcube')} --c 3")
        self.env = {
            "HOME": str(self.root),
            "PATH": f"{self.root / 'bin'}:{os.environ['PATH']}",
            "EDITOR": "ls",
            "GPU_AV_CACHE": str(LAYOUT.cache),
        }

    def shell(self, line: str) -> str:
        """Return all that the line prints.  It must succeed, without a word about its input."""
        with children.sandbox(self.env, "vkcube" in line, threading.Event()) as (_, env):
            result = subprocess.run(
                ["bash", "-ec", line],
                cwd=self.root,
                env=env,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=300,
            )
        self.assertEqual(result.returncode, 0, f"{line}\n{result.stdout}")
        self.assertNotRegex(result.stdout, "never used|not built|ignoring|cannot|skipped")
        return result.stdout

    def follow(self, page: str) -> list[str]:
        """Run the quick lines of the page's blocks in order, and return what each prints."""
        return [self.shell(line) for line in quick_lines(PAGES[page])]

    def span(self, page: str, code: str) -> str:
        self.assertIn(code, manual.spans(PAGES[page]))
        return code

    def assert_shown(self, page: str, first: str, last: str, output: str) -> None:
        """The page's lines from the one that has first to the one that has last were printed."""
        lines = [steady(line) for line in manual.blocks(PAGES[page])]
        start = next(n for n, line in enumerate(lines) if first in line)
        end = next(n for n, line in enumerate(lines) if n >= start and last in line)
        printed = "\n".join(map(steady, output.splitlines()))
        self.assertIn("\n".join(lines[start : end + 1]), printed)

    def assert_clean_cube(self, output: str) -> None:
        self.assertRegex(output, r"summary: 0 errors, 0 warnings; \d+ sites checked in 2 shaders")

    def test_readme(self) -> None:
        output = "".join(self.follow("README.md"))
        self.assert_shown("README.md", "gpu-av: error:", "suppress", output)
        self.assert_shown("README.md", "gpu-av: shader time", "share", output)
        self.assert_clean_cube(output)

    def test_usage(self) -> None:
        page = "docs/usage.md"
        self.assert_clean_cube(*self.follow(page))

        select = self.span(page, 'eval "$(./gpu-av env)"')
        output = self.shell(f"{select}; ./program; MESA_GPU_AV=1 ./program")
        self.assertEqual(re.findall(r"summary: \d+ error", output), ["summary: 1 error"])

        rules = PAGES[page].partition("## Suppressions")[2].partition("\n## ")[0]
        write(self.root / "rules", "\n".join(manual.blocks(rules)))
        output = self.shell("MESA_GPU_AV_SUPPRESS=rules ./gpu-av run -- ./program")
        self.assertIn("summary: 0 errors, 0 warnings, 1 suppressed", output)

    def test_the_drivers_help_has_the_manuals_words_checks_and_variables(self) -> None:
        output = self.shell("MESA_GPU_AV=help ./gpu-av run -- ./program")
        words, checks, variables = (
            set(re.findall(r"^  ([\w-]+)", part, re.MULTILINE))
            for part in re.split("Each check is a word|Other variables", output)
        )

        def terms(rows: list[reference.Entry]) -> set[str]:
            return {found[1] for row in rows if (found := re.match(r"`(\w+)", row.term))}

        self.assertEqual(words, terms(reference.words(PROJECT / "docs")))
        self.assertEqual(variables, terms(reference.variables(PROJECT / "docs")))
        headings = re.findall(r"^## (.*)", "".join(PAGES.values()), re.MULTILINE)
        self.assertIn("buffer-bounds", checks)
        self.assertEqual(checks - set(headings), set())

    def test_engines(self) -> None:
        (output,) = self.follow("docs/engines.md")
        self.assertIn("recorded at", output)
        self.assertTrue(list(self.root.glob("shaders/*.spv")))

    def test_memory_checks(self) -> None:
        (output,) = self.follow("docs/memory-checks.md")
        self.assertIn("error: buffer-bounds", output)
        self.assertNotIn("uninit-memory:", output)

    def test_value_checks(self) -> None:
        page = "docs/value-checks.md"
        everything, contraction = self.follow(page)
        self.assertIn("error: buffer-bounds", everything)
        self.assertNotIn("contraction", everything)
        self.assertIn("warning: contraction", contraction)

        output = self.shell(self.span(page, "./gpu-av demo contraction"))
        self.assert_shown(page, "fusing this multiply-add", "pins it", output)
        self.assert_shown(page, "gpu-av: multiply-adds", "sprite.frag", output)

    def test_profiling(self) -> None:
        time, counts, lines = self.follow("docs/profiling.md")
        self.assert_shown("docs/profiling.md", "share instructions", "line", counts)
        for output in time, counts, lines:
            self.assertRegex(output, r"% .* fragment shader \w{16}")
            self.assertIn("checks are off", output)
        self.assertNotIn("hits", time)
        self.assert_shown("docs/profiling.md", "share total hits", "line", lines)

    def test_report(self) -> None:
        for name in "new.jsonl", "main.jsonl":
            shutil.copy(PROJECT / "tests/samples/v1/log.jsonl", self.root / name)
        _, cube, _, lines, _, diff, gate = self.follow("docs/report.md")

        self.assertRegex(cube, r"(?s)Findings: none.*of 3 frames")
        self.assertIn("<svg", (self.root / "cube.html").read_text())
        self.assertRegex(lines, r" 2,009,600  update\.comp:24 ")
        self.assertIn("velocity", (self.root / "before.html").read_text())
        self.assert_shown("docs/report.md", "change noise old each", "what", diff)
        self.assertRegex(diff, r"% .* compute shader \w{16} \(update particles\)")

        self.assertIn("0 new, 0 fixed, 1 unchanged", gate)
        (run,) = json.loads((self.root / "gpu-av.sarif").read_text())["runs"]
        self.assertEqual([result["baselineState"] for result in run["results"]], ["unchanged"])
        self.assertIn("no slower, and no new error", (self.root / "gpu-av.xml").read_text())

    def test_building(self) -> None:
        (file,) = self.follow("docs/building.md")
        self.assertEqual(file, f"{LAYOUT.mesa}/src/compiler/nir/nir_intrinsics.py\n")
        self.assertEqual(self.shell("./gpu-av where debug"), f"{os.environ['BUILD']}\n")
        self.assertRegex(self.shell("./gpu-av where"), r"/work-\w+\n$")


class Variables(unittest.TestCase):
    def test_each_variable_that_is_read_has_a_row(self) -> None:
        code = "".join(file.read_text() for file in (PROJECT / "src").rglob("*.c"))
        read = set(re.findall(r'"(MESA_GPU_AV_\w+)"[,)]', code))
        rows = {re.match(r"`(\w+)", row.term)[1] for row in reference.variables(PROJECT / "docs")}
        self.assertIn("MESA_GPU_AV_LOG", read)
        self.assertEqual(read - rows, set())
