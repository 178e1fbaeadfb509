# SPDX-License-Identifier: MIT
"""The manual agrees with the launcher's parser, and with the variables that the drivers read."""

import io
import re
import shlex
import unittest
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from tools import cli, drivers, lint
from tools.console import Error
from tools.ship import reference

PROJECT = Path(__file__).resolve().parents[2]

# What stands in for a placeholder whose value is checked.  Any other serves as it is.
EXAMPLES = {
    "D": "radv",
    "N": "1",
    "I/N": "1/2",
    "VARIANT": "debug",
    "LINTER": "mypy",
    "CHIP": "navi21",
}


def shown(text):
    """Yield each gpu-av command in a page's code: how it is called, and the rest of its line."""
    text = text.replace("\\\n", " ").replace("\\|", "|")
    blocks = re.findall(r"^```.*?^```|^ {4,}[^\n]*", text, re.MULTILINE | re.DOTALL)
    spans = re.findall(r"`([^`]+)`", re.sub(r"(?ms)^```.*?^```", "", text))
    for line in "\n".join(blocks + [" ".join(span.split()) for span in spans]).splitlines():
        for match in re.finditer(r"(?:^|[\s(])(\./|\S*/bin/|)gpu-av (?=([a-z-].*))", line):
            yield match[1], match[2]


def arguments(rest):
    """Return the arguments of the command that starts this line, optional ones included."""
    rest = re.sub(r"\$\([^()]*\)", "X", rest).partition(")")[0]
    rest = re.sub(r"\[(\w+)\|[^]]*\]", r"\1", rest)
    rest = re.split(r"\s(?:[|;&<>#]|2>)", re.sub(r"[][]|\.\.\.", "", rest))[0]
    return [EXAMPLES.get(word, word) for word in shlex.split(rest)]


def fault(launcher, rest):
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
    def test_each_command_that_is_shown_parses(self):
        count = 0
        for page in sorted(PROJECT.glob("**/*.md")):
            for launcher, rest in shown(page.read_text()):
                count += 1
                with self.subTest(page=str(page.relative_to(PROJECT)), command=rest):
                    self.assertIsNone(fault(launcher, rest))
        self.assertGreater(count, 30)

    def test_a_stale_command_is_noticed(self):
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


class Variables(unittest.TestCase):
    def test_each_variable_that_is_read_has_a_row(self):
        code = "".join(file.read_text() for file in (PROJECT / "src").rglob("*.c"))
        read = set(re.findall(r'\("(MESA_GPU_AV_\w+)"[,)]', code))
        rows = {re.match(r"`(\w+)", row.term)[1] for row in reference.variables(PROJECT / "docs")}
        self.assertIn("MESA_GPU_AV_LOG", read)
        self.assertEqual(read - rows, set())
