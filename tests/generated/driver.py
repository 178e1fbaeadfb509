# SPDX-License-Identifier: MIT
"""Runs programs on the driver, and says how each differs from the model."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import compare
import counts
import glsl
import language as ast
import model
import planted
from harness import Array, Case, Failure, Shader, opengl
from harness.case import Settings
from harness.stock import COVER

_PROGRAMS_A_PROCESS = 50


class Driver:
    """Runs many programs in one player, unless it needs the profile that comes at the end."""

    def __init__(self, settings: Settings, words: str):
        self._settings, self._words = settings, words
        self._directory = settings.run_directory / "player"
        self._case: Case | None = None
        self._base = self._programs = self._seen = self.records = 0
        self._granule = 1
        self.counts = counts.Comparison()

    def _start(self) -> None:
        shutil.rmtree(self._directory, ignore_errors=True)
        self._directory.mkdir()
        self._case = Case(self._settings, self._directory)
        self._programs = self._seen = 0
        self._open(self._case, {"MESA_SHADER_CACHE_DISABLE": "1"})

    def stop(self) -> list[str]:
        """Return the end of the player's stderr."""
        case, self._case = self._case, None
        return case.abandon() if case else []

    def _next_program(self, most: int) -> None:
        if self._case and self._programs == most:
            self.stop()
        if not self._case:
            self._start()
        self._programs += 1

    def _new_findings(self, log: list[compare.Record]) -> list[compare.Record]:
        records = [x for x in log[self._seen :] if x["type"] in ("error", "warning")]
        self._seen = len(log)
        self.records += len(records)
        return records

    def differences(self, program: ast.Program) -> list[str]:
        """Raises model.Undefined, or Failure if glslang refuses the source."""
        self._next_program(1 if program.dialect.counts else _PROGRAMS_A_PROCESS)

        prediction = model.predict(program, self._base, self._granule)
        source, lines = glsl.write(program)
        with self._compiled(Shader(f"generated.{program.shape.stage}", source)) as shader:
            try:
                pixels = self._execute(program, shader)
                problems = self._memory_differences(bytes(prediction.arena))
                if program.dialect.counts:
                    self._gpu.exit()
                log = self._gpu.expect.records()
            except Failure as failure:
                return ["\n  ".join([f"player: {failure}", *self.stop()])]

        problems += self._compare(prediction.faults, lines, self._new_findings(log))
        for command, (found, wanted) in enumerate(zip(pixels, prediction.pixels, strict=False)):
            if found != wanted:
                problems.append(f"pixels: those of command {command} are {found}, not {wanted}")
        if program.dialect.counts:
            problems += self.counts.differences(program, prediction, lines, log)
        return problems


class Vulkan(Driver):
    _compare = staticmethod(compare.differences)

    def _open(self, case: Case, env: dict[str, str]) -> None:
        self._gpu = case.start(words=self._words, env=env)
        self._arena = self._gpu.buffer("arena", [bytes(ast.ARENA_SIZE)], size=4)
        self._base, self._granule = self._arena.address(), self._gpu.range_granule

    @contextmanager
    def _compiled(self, shader: Shader) -> Iterator[Shader]:
        spirv = shader.compile(self._settings.shader_cache)
        yield shader
        spirv.unlink()

    def _execute(self, program: ast.Program, shader: Shader) -> list[list[int]]:
        """Return the pixels of each draw.  Leave no buffer behind for a wild pointer to hit."""
        gpu, shape = self._gpu, program.shape
        bound = [memory for memory in program.memories if memory.buffers]
        extents = [program.results, *program.heap, *(x for memory in bound for x in memory.buffers)]
        buffers = {x: self._arena.alias("", x.start, x.size) for x in extents}
        self._arena.write([bytes(program.arena.at(self._base))])

        bindings = [Array([buffers[program.results]])]
        for memory in bound:
            views = [buffers[x] for x in memory.buffers]
            bindings.append(Array([x.uniform() if memory.space == "uniform" else x for x in views]))
        descriptors = gpu.set(*bindings)
        pipeline = gpu.use(*[COVER] * (shape.stage == "frag"), shader, sets=[descriptors])

        targets = []
        for constants in program.commands:
            push = [bytes(constants.at(self._base))]
            if shape.stage == "comp":
                gpu.dispatch(shape.height, push=push)
            else:
                targets.append(gpu.target(shape.width))
                gpu.draw(push=push)
        gpu.submit()

        copies = [gpu.pixels(target.color) for target in targets]
        pixels = [copy.words() for copy in copies]
        for item in pipeline, descriptors, *buffers.values(), *copies:
            item.destroy()
        return pixels

    def _memory_differences(self, wanted: bytes) -> list[str]:
        try:
            self._arena.expect([wanted])
        except Failure as failure:
            if self._gpu.instance.process.status is not None:
                raise
            return [f"memory: {failure}"]
        return []


class Planted(Vulkan):
    def mismatches(self, program: planted.Program) -> list[str]:
        self._next_program(_PROGRAMS_A_PROCESS)
        with self._compiled(Shader("planted.comp", program.source())) as shader:
            planted.execute(self._gpu, program, shader)
        return planted.differences(program, self._new_findings(self._gpu.expect.records()))


class OpenGl(Driver):
    _compare = staticmethod(compare.misplaced)
    _compiled = nullcontext

    def _open(self, case: Case, env: dict[str, str]) -> None:
        self._gpu = case.start_gl(self._words, env)

    def _execute(self, program: ast.Program, shader: Shader) -> list[list[int]]:
        gl, shape, side = self._gpu, program.shape, program.shape.width
        self._arena = gl.buffer([program.arena.content], size=program.results.size)
        bound = {x.binding: x.buffers[0] for x in program.memories if x.buffers}
        for binding, x in (bound | {0: program.results}).items():
            gl.BindBufferRange("GL_SHADER_STORAGE_BUFFER", binding, self._arena, x.start, x.size)
        gl.use(*[opengl.COVER] * (shape.stage == "frag"), shader)
        gl.Viewport(0, 0, side, side)

        pixels = []
        for constants in program.commands:
            gl.buffer([constants.content], glsl.PUSH_BINDING)
            if shape.stage == "comp":
                gl.DispatchCompute(shape.height, 1, 1)
            else:
                gl.Clear("GL_COLOR_BUFFER_BIT")
                gl.draw()
                square = (0, 0, side, side, "GL_RGBA", "GL_UNSIGNED_BYTE")
                pixels.append(gl.get("ReadPixels", *square, count=side * side))
            gl.MemoryBarrier("GL_ALL_BARRIER_BITS")
        gl.Finish()
        return pixels

    def _memory_differences(self, wanted: bytes) -> list[str]:
        words = memoryview(wanted).cast("I")
        found = self._gpu.read(self._arena, len(words))
        wrong = [4 * n for n, word in enumerate(words) if found[n] != word]
        return [f"memory: the words at {wrong[:8]} differ"] if wrong else []
