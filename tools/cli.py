# SPDX-License-Identifier: MIT
"""The command line of ./gpu-av."""

import argparse
import os
import shlex
from collections.abc import Callable
from pathlib import Path

from . import (
    build,
    drivers,
    fuzz,
    launch,
    lint,
    mesa_tree,
    packages,
    patches,
    sources,
    testing,
    watch,
)
from .arguments import count
from .bench import command as bench
from .console import Error, say
from .layout import Layout, locked
from .regress import command as regress
from .report import command as report
from .ship import archives, export, install
from .variants import DEBUG, PLAIN, RELEASE, VARIANTS, Variant
from .version import version

# The other commands need a checkout.
_INSTALLED_COMMANDS = ("demo", "run", "env", "report", "regress")
_TESTED_DRIVERS = "lavapipe, radv or radv-emu[:CHIP]"

_Handler = Callable[[Layout, argparse.Namespace], int]


def _chosen(layout: Layout, args: argparse.Namespace) -> tuple[Variant, drivers.Driver]:
    driver = drivers.by_name(args.driver)
    driver.check_chip(layout.mesa)
    return VARIANTS[args.variant], driver


def _build(layout: Layout, args: argparse.Namespace) -> int:
    variant, driver = _chosen(layout, args)
    build.build(layout, variant, driver.targets, args.tarball)
    return 0


def _run(layout: Layout, args: argparse.Namespace) -> int:
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command or not command[0]:
        raise Error("name a command to run: gpu-av run [--driver D] -- CMD...")
    variant, driver = _chosen(layout, args)
    build.build_if_stale(layout, variant, driver.targets, args.tarball)
    env = {"MESA_GPU_AV": "1", **launch.user_environment()}
    env |= launch.variables(layout, variant, driver, env)
    if variant is PLAIN:  # it has no code to show that it was used
        return launch.execute(command, env)
    return watch.run(command, env, layout.build(variant.name), driver)


def _demo(layout: Layout, args: argparse.Namespace) -> int:
    variant, driver = _chosen(layout, args)
    driver = driver.without_gl
    build.build_if_stale(layout, variant, [*driver.targets, drivers.DEMO], args.tarball)
    env = {**launch.user_environment(), "MESA_GPU_AV": args.check or args.words}
    env |= launch.variables(layout, variant, driver, env)
    directory = layout.build(variant.name)
    command = [str(directory / drivers.DEMO), *([args.check] if args.check else [])]
    return watch.run(command, env, directory, driver)


def _env(layout: Layout, args: argparse.Namespace) -> int:
    variant, driver = _chosen(layout, args)
    for name, value in launch.variables(layout, variant, driver, os.environ).items():
        print(f"export {name}={shlex.quote(value)}")
    if not all((layout.build(variant.name) / target).exists() for target in driver.targets):
        say(f"not built yet: ./gpu-av build --driver {args.driver} --variant {variant.name}")
    return 0


def _test(layout: Layout, args: argparse.Namespace) -> int:
    variant, driver = _chosen(layout, args)
    if driver.emulated:
        build.build(layout, variant, [*driver.targets, *drivers.E2E_PROGRAMS], args.tarball)
        return testing.run_built(layout, variant, ["--suite=e2e", *args.rest], driver)
    if args.driver not in ("lavapipe", "radv"):
        raise Error(f"the tests do not run on {args.driver}; choose {_TESTED_DRIVERS}")
    run = testing.run_on_radv if args.driver == "radv" else testing.run
    return run(layout, variant, args.rest, args.tarball)


def _bench(layout: Layout, args: argparse.Namespace) -> int:
    return bench.run(layout, *_chosen(layout, args), args)


def _report(layout: Layout, args: argparse.Namespace) -> int:
    return report.run(args)


def _regress(layout: Layout, args: argparse.Namespace) -> int:
    env = launch.user_environment()

    def select_driver() -> dict[str, str]:
        variant, driver = _chosen(layout, args)
        if args.suite == "piglit" and not driver.gallium:
            raise Error(f"piglit tests OpenGL, which --driver {args.driver} leaves to the system")
        build.build_if_stale(layout, variant, driver.targets, args.tarball)
        return launch.variables(layout, variant, driver, env)

    return regress.run(args, layout.cache, env, select_driver)


def _patches(layout: Layout, args: argparse.Namespace) -> int:
    if args.into is None and (args.files or args.message is not None):
        raise Error("files and --message go with --into NAME")
    with locked(layout.work):
        packages.ensure(packages.BUILD)
        tree = mesa_tree.ensure(layout.mesa, sources.MESA, layout.downloads, args.tarball)
        patches.refresh(tree, layout.patches, args.into, tuple(args.files), args.message)
    return 0


def _lint(layout: Layout, args: argparse.Namespace) -> int:
    return lint.run(layout, args.linters, args.fix, args.tarball)


def _fuzz(layout: Layout, args: argparse.Namespace) -> int:
    return fuzz.run(layout, args.targets, args.seconds, args.tarball)


def _where(layout: Layout, args: argparse.Namespace) -> int:
    places = {None: layout.work, "mesa": layout.mesa}
    print(places.get(args.place) or layout.build(args.place))
    return 0


def _contents(layout: Layout, args: argparse.Namespace) -> install.Contents:
    names = install.usable_drivers(args.driver or drivers.INSTALLABLE)
    return install.Contents(layout, VARIANTS[args.variant], names, make_parser(names), args.tarball)


def _install(layout: Layout, args: argparse.Namespace) -> int:
    install.install(_contents(layout, args), args.prefix)
    return 0


def _package(layout: Layout, args: argparse.Namespace) -> int:
    archives.write(_contents(layout, args), args.directory, args.level)
    return 0


def _export(layout: Layout, args: argparse.Namespace) -> int:
    export.export(layout, args.directory, args.tarball)
    return 0


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"gpu-av {version(Layout.of(Path(__file__).parent.parent))}")
        parser.exit()


def make_parser(installed: tuple[str, ...] = ()) -> argparse.ArgumentParser:
    """Return the parser of a checkout, or of an installation with these drivers."""
    parser = argparse.ArgumentParser(
        prog="gpu-av" if installed else "./gpu-av",
        description="Run programs on Mesa with GPU-assisted validation and shader profiling.",
        epilog="MESA_GPU_AV selects what the drivers do: 1 checks and times, which is the default "
        "of run; all adds the opt-in checks; help lists every word.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def add(
        handler: _Handler, text: str, variant: str = "", driver: bool = False, sets_up: bool = True
    ) -> argparse.ArgumentParser:
        name = handler.__name__.lstrip("_")
        if installed and name not in _INSTALLED_COMMANDS:
            return argparse.ArgumentParser()
        command = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        command.set_defaults(handler=handler)
        return with_options(command, variant, driver, sets_up)

    def with_options(
        command: argparse.ArgumentParser, variant: str, driver: bool, sets_up: bool
    ) -> argparse.ArgumentParser:
        if installed:
            command.set_defaults(variant=RELEASE.name, tarball=None)
            if driver:
                command.add_argument(
                    "--driver", choices=installed, default=installed[0], help="default: %(default)s"
                )
            return command
        if driver:
            command.add_argument(
                "--driver", default="lavapipe", help=f"{drivers.NAMES} (default: %(default)s)"
            )
        if variant:
            command.add_argument(
                "--variant", choices=VARIANTS, default=variant, help="default: %(default)s"
            )
        if sets_up:
            command.add_argument(
                "--tarball",
                type=Path,
                default=os.environ.get("GPU_AV_MESA_TARBALL") or None,
                metavar="FILE",
                help=f"Mesa {sources.MESA.version}'s tarball, instead of downloading it",
            )
        return command

    command = add(_demo, "show a bug caught and a profile", RELEASE.name, driver=True)
    command.add_argument(
        "check", nargs="?", choices=["contraction"], help="show this check instead"
    )
    command.add_argument("--words", default="1", help="MESA_GPU_AV's value (default: %(default)s)")

    command = add(_test, "run the test suite", DEBUG.name)
    command.epilog = 'Other arguments go to "meson test": test names, --suite NAME, --list, -v.'
    command.add_argument(
        "--driver",
        default="lavapipe",
        help=f"{_TESTED_DRIVERS}; radv runs the end-to-end tests on this machine's AMD GPU, "
        "and radv-emu on our model of one",
    )

    text = "run piglit or dEQP with the feature off and on, and list what differs"
    command = add(_regress, text, sets_up=False)
    for suite in regress.add_suites(command):
        with_options(suite, RELEASE.name, driver=True, sets_up=True)

    add(_build, "set up and build only", RELEASE.name, driver=True)

    command = add(_run, "run a command on the built drivers", RELEASE.name, driver=True)
    command.add_argument(
        "command", nargs=argparse.REMAINDER, metavar="-- CMD...", help="the program to check"
    )

    text = "print the export lines that select the built drivers"
    add(_env, text, RELEASE.name, driver=True, sets_up=False)

    bench.add_arguments(add(_bench, bench.SUMMARY, RELEASE.name, driver=True))

    report.add_arguments(add(_report, report.SUMMARY, sets_up=False))

    command = add(_install, "install the drivers and bin/gpu-av, which then need no checkout")
    command.add_argument("--prefix", type=Path, required=True, metavar="DIR")
    install.add_arguments(command)

    command = add(_package, "write a relocatable .tar.xz of the installation, and a .deb")
    command.add_argument("directory", type=Path, metavar="DIR")
    command.add_argument(
        "--level", type=int, choices=range(10), default=6, metavar="0-9", help="xz's (default: 6)"
    )
    install.add_arguments(command)

    command = add(_export, "write a git repository of Mesa with our work as commits on top")
    command.add_argument("directory", type=Path, metavar="DIR")

    command = add(_patches, "rewrite patches/ from the hooks in the Mesa tree")
    command.add_argument("--into", metavar="NAME", help="the patch that gets the files' edits")
    command.add_argument("--message", metavar="TEXT", help="that patch's commit message")
    command.add_argument("files", nargs="*", metavar="FILE", help="a changed file of Mesa's")

    command = add(_lint, "check the format of our files, and look for bugs in them")
    command.add_argument("--fix", action="store_true", help="reformat and apply safe fixes")
    command.add_argument("linters", nargs="*", metavar="LINTER", help=", ".join(lint.LINTERS))

    command = add(_fuzz, "fuzz our parsers with libFuzzer")
    command.add_argument(
        "--seconds", type=count, default=600, help="for each (default: %(default)s)"
    )
    command.add_argument("targets", nargs="*", metavar="TARGET", help="see tests/fuzz/README.md")

    command = add(_where, "print the work directory, or a directory in it", sets_up=False)
    command.add_argument("place", nargs="?", choices=["mesa", *VARIANTS])
    return parser


def parse(argv: list[str], installed: tuple[str, ...] = ()) -> argparse.Namespace:
    parser = make_parser(installed)
    args, rest = parser.parse_known_args(argv)
    if rest and args.handler is not _test:
        parser.error(f"unrecognized arguments: {shlex.join(rest)}")
    args.rest = [argument for argument in rest if argument != "--"]
    return args


def main(argv: list[str]) -> int:
    layout = Layout.of(Path(__file__).parent.parent)
    args = parse(argv, layout.installed)
    handler: _Handler = args.handler
    try:
        return handler(layout, args)
    except (Error, OSError) as error:
        say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        say("interrupted; the same command continues from here")
        return 130
