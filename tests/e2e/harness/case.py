# SPDX-License-Identifier: MIT
"""One test's processes and files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .device import Instance
from .errors import Failure, Skip
from .expect import Expect
from .gpu import Gpu
from .opengl import PLAYER, Gl
from .process import Process

_SEVERITIES = {"info": 0x10, "warning": 0x100, "error": 0x1000}
_STDERR_TAIL = 25


@dataclass(frozen=True)
class Settings:
    player: Path
    demo: Path | None
    shader_cache: Path
    run_directory: Path
    environment: dict[str, str]
    timeout: float
    executes: bool = True


class Case:
    def __init__(self, settings: Settings, directory: Path):
        self.settings, self.directory = settings, directory
        self._runs: list[tuple[Process, Expect]] = []
        self._gpus: list[Gpu] = []
        self._gls: list[Gl] = []
        self._remembered: dict[str, object] = {}

    def _spawn(
        self, program: Path, words: str | None, env: dict[str, str] | None, *arguments: str
    ) -> tuple[Process, Expect]:
        variables = {
            "MESA_GPU_AV_LOG": "log",
            "MESA_SHADER_CACHE_DIR": str(self.directory / "disk-cache"),
            **({} if words is None else {"MESA_GPU_AV": words}),
            **(env or {}),
        }
        directory = self.directory / f"process-{len(self._runs) + 1}"
        settings = self.settings
        process = Process(
            [str(program), *arguments],
            directory,
            settings.environment | variables,
            settings.timeout,
        )
        log = variables["MESA_GPU_AV_LOG"].replace("%p", str(process.pid))
        on = words is not None or "MESA_SHADER_TIME" in variables
        self._runs.append((process, Expect(process, log, on, settings.executes)))
        return self._runs[-1]

    def start(
        self,
        *features: str,
        words: str | None = "1",
        env: dict[str, str] | None = None,
        without: Sequence[str] = (),
        bare: bool = False,
        compute_queue: bool = False,
        messenger: Sequence[str] = (),
    ) -> Gpu:
        """Start a process and return its device.

        features and without name members of the tables in player/device.c.  words is
        MESA_GPU_AV, or None to leave it unset.  A bare device is Vulkan 1.0 with no feature.
        messenger lists the severities that a debug messenger asks for.
        """
        if {"rayQuery", "rayTracingPipeline"} & set(features):
            # Building a scene compiles many of the driver's own shaders: once a run is enough.
            shared = self.settings.run_directory / "disk-cache"
            env = {"MESA_SHADER_CACHE_DIR": str(shared), **(env or {})}
        process, expect = self._spawn(self.settings.player, words, env)
        severities = sum(_SEVERITIES[name] for name in messenger)
        process.send("instance", bare=bare, severities=severities, presents="swapchain" in features)
        instance = Instance(process, expect, self.settings.shader_cache)
        self._gpus.append(Gpu(instance, features, without, bare=bare, compute_queue=compute_queue))
        return self._gpus[-1]

    def start_gl(
        self, words: str | None = "1", env: dict[str, str] | None = None, **context: object
    ) -> Gl:
        """Start a process with an OpenGL context, as Gl.new_context() takes its options."""
        self._gls.append(Gl(*self._spawn(PLAYER, words, env), **context))
        return self._gls[-1]

    def run_demo(self, words: str = "1", *arguments: str) -> Expect:
        if not self.settings.demo:
            raise Skip("the demo has not been built")
        process, expect = self._spawn(self.settings.demo, words, None, *arguments)
        if process.wait():
            raise Failure(f"the exit status is {process.status}")
        return expect

    @property
    def processes(self) -> list[Process]:
        return [process for process, _ in self._runs]

    @property
    def expectations(self) -> list[Expect]:
        return [expect for _, expect in self._runs]

    def file(self, name: str, text: str) -> str:
        """Write a file that the test's processes share, and return its path."""
        (self.directory / name).write_bytes(text.encode())
        return str(self.directory / name)

    def expect_same(self, what: str, value: object) -> None:
        """Expect the value to equal the first that was given under this name."""
        first = self._remembered.setdefault(what, value)
        if value != first and self.settings.executes:
            raise Failure(f"{what} changed from\n  {first!r:.600}\nto\n  {value!r:.600}")

    def conclude(self) -> None:
        """End the processes in order, and fail on whatever the test did not expect."""
        for gpu in self._gpus:
            if gpu.instance.process.status is None:
                gpu.exit()
        for gl in self._gls:
            if gl.process.status is None:
                gl.exit()
        for _, expect in self._runs:
            expect.nothing_else()

    def abandon(self) -> list[str]:
        """Stop the processes, and return the end of what the last one wrote to stderr."""
        for process, _ in self._runs:
            process.kill()
        return self._runs[-1][0].read("stderr").splitlines()[-_STDERR_TAIL:] if self._runs else []
