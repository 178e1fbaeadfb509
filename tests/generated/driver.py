# SPDX-License-Identifier: MIT
"""Runs programs on the driver, many in one player, and says how each differs from the model."""

import shutil

import compare
import glsl
import language as ast
import model
from harness import Array, Case, Failure, Shader
from harness.case import Settings
from harness.stock import COVER

_PROGRAMS_A_PROCESS = 50


class Driver:
    def __init__(self, settings: Settings, words: str):
        self._settings, self._words = settings, words
        self._directory = settings.run_directory / "player"
        self._case: Case | None = None
        self.records = 0

    def _start(self) -> None:
        shutil.rmtree(self._directory, ignore_errors=True)
        self._directory.mkdir()
        self._case = Case(self._settings, self._directory)
        self._gpu = self._case.start(words=self._words, env={"MESA_SHADER_CACHE_DISABLE": "1"})
        self._arena = self._gpu.buffer("arena", [bytes(ast.ARENA_SIZE)], size=4)
        self._base = self._arena.address()
        self._granule = self._gpu.range_granule
        self._programs = self._seen = 0

    def stop(self) -> list[str]:
        """Return the end of the player's stderr."""
        case, self._case = self._case, None
        return case.abandon() if case else []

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

    def differences(self, program: ast.Program) -> list[str]:
        """Raises model.Undefined, or Failure if glslang refuses the source."""
        if self._case and self._programs == _PROGRAMS_A_PROCESS:
            self.stop()
        if not self._case:
            self._start()
        self._programs += 1

        prediction = model.predict(program, self._base, self._granule)
        source, lines = glsl.write(program)
        shader = Shader(f"generated.{program.shape.stage}", source)
        spirv = shader.compile(self._settings.shader_cache)
        try:
            pixels = self._execute(program, shader)
            log = self._gpu.expect.records()
        except Failure as failure:
            return ["\n  ".join([f"player: {failure}", *self.stop()])]
        finally:
            spirv.unlink()

        records = [x for x in log[self._seen :] if x["type"] in ("error", "warning")]
        self._seen = len(log)
        self.records += len(records)
        problems = compare.differences(prediction.faults, lines, records)
        for command, (found, wanted) in enumerate(zip(pixels, prediction.pixels, strict=False)):
            if found != wanted:
                problems.append(f"pixels: those of command {command} are {found}, not {wanted}")
        try:
            self._arena.expect([bytes(prediction.arena)])
        except Failure as failure:
            problems.append(f"memory: {failure}")
        return problems
