# SPDX-License-Identifier: MIT
"""What a test does with a device."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from .descriptors import Binding, Method, Set
from .device import Device, Instance, Object, parse_numbers
from .errors import Failure, Skip
from .pipelines import Cache, Pipeline
from .process import Argument
from .resources import Buffer, Data, Format, Image, Sampler, Scene, View, pack
from .shader import Shader

Wait = Literal["fence", "poll fence", "semaphore", "poll semaphore", "queue", "device", "never"]
DrawKind = Literal["plain", "indexed", "mesh"]

_FIRST_PLANE = 0x10
_SPARSE_RESIDENCY = 0x3
_SUSPENDING = 0x2
_PREPROCESS_BUFFER = {"size": 65536, "usage": 0x80000000}
_STATISTICS = {"vertices": 0x1, "primitives": 0x2, "fragments": 0x80, "invocations": 0x400}

# What enabling a feature also enables.
_NEEDS = {
    "accelerationStructure": ["deferredHostOperations"],
    "descriptorHeap": ["maintenance5"],
    "deviceGeneratedCommands": ["maintenance5"],
    "graphicsPipelineLibrary": ["pipelineLibrary"],
    "pipelineBinaries": ["maintenance5"],
    "rayQuery": ["accelerationStructure"],
    "rayTracingPipeline": ["accelerationStructure"],
    "robustBufferAccess2": ["robustBufferAccess"],
    "taskShader": ["meshShader"],
}


def _with_needs(features: Sequence[str]) -> set[str]:
    return set(features).union(*(_with_needs(_NEEDS.get(name, [])) for name in features))


@dataclass
class Target:
    color: Image
    depth: Image
    render_pass: int = 0
    framebuffer: int = 0
    discards: bool = False  # VK_ATTACHMENT_STORE_OP_DONT_CARE


@dataclass
class _Recording:
    name: str = ""
    cb: int = 0  # 0 until there is something to record
    in_pass: bool = False
    pipeline: Pipeline | None = None
    sets: Sequence[Set] = ()
    offsets: Sequence[int] = ()


class Gpu(Device):
    """Records into one command buffer at a time, with a barrier after each dispatch and pass.

    The pipeline and sets that were bound last are bound again in the next command buffer.
    """

    def __init__(
        self, instance: Instance, features: Sequence[str], without: Sequence[str], **kind: bool
    ):
        super().__init__(instance)
        wanted = _with_needs(features)
        lists: dict[str, Argument] = {
            "with": f"+{'+'.join(sorted(wanted))}+",
            "without": f"+{'+'.join(without)}+",
        }
        if missing := self.ask("device", names=len(wanted) + len(without), **kind, **lists):
            raise Skip(f"the device lacks {missing}")
        self.alive = True
        self._masks: Sequence[int] | None = ()
        self._now = _Recording("main commands")
        self._target: Target | None = None

    def another_device(self, *features: str) -> "Gpu":
        return Gpu(self.instance, features, ())

    @functools.cached_property
    def limits(self) -> dict[str, int]:
        """Those that reply_limits() in player/device.c lists."""
        return parse_numbers(self.ask("limits"))

    @property
    def range_granule(self) -> int:
        """What the driver rounds a buffer's range up to, as length() shows."""
        return self.limits["robustStorageBufferAccessSizeAlignment"]

    def exit(self, status: int | set[int] = 0, tear_down: bool = True) -> None:
        """End the process, and expect its status: minus the number of a fatal signal."""
        process = self.instance.process
        if tear_down:
            for device in self.instance.devices:
                device.destroy()
            process.send("destroy_instance")
        allowed = status if isinstance(status, set) else {status}
        if process.wait() not in (allowed if self.expect.executes else {0}):
            raise Failure(f"the exit status is {process.status}, not {status}")

    # Resources

    def buffer(self, name: str, data: Data = (), size: int = 0) -> Buffer:
        """Return a buffer in memory that holds the data, and that is as large, or has this size."""
        window = len(pack(data))
        memory = self.create("memory", size=max(size, window))
        buffer = Buffer(self, name, size or window, memory, 0, window)
        buffer.write(data)
        return buffer

    def sparse_buffer(self, name: str, size: int, resident: int) -> Buffer:
        """Return a buffer with memory behind its first bytes only."""
        flags = _SPARSE_RESIDENCY
        memory = self.create("memory", size=resident, flags=flags)
        return Buffer(self, name, size, memory, 0, resident, flags=flags, resident=resident)

    def image(
        self,
        name: str,
        value: Data = (),
        format: Format = Format.RGBA8,
        side: int = 2,
        samples: int = 1,
        arrayed: bool = False,
        levels: int = 1,
        layers: int = 1,
        view: View = View.FLAT,
    ) -> Image:
        """Return an image that has been cleared to the value."""
        view = View.ARRAY if arrayed else view
        with self._aside() as cb:
            shape = {"format": format, "side": side, "samples": samples}
            shape |= {"levels": levels, "layers": layers, "view": view}
            image = Object(self, "image", cb=cb, name=f"{name} image", value=pack(value), **shape)
        return Image(image, name, format, side, view)

    def memory(self) -> Object:
        """Return a memory that the first disjoint_image() to use it allocates."""
        return Object(self, "memory")

    def disjoint_image(self, name: str, memories: Sequence[Object]) -> Image:
        """Return the first plane, of 2 by 2 texels, of an image with three."""
        image = Object(self, "disjoint_image", side=2, memories=[memory.id for memory in memories])
        return Image(image, name, Format.R8, 2, View.FLAT, aspect=_FIRST_PLANE)

    def video_frame(self, name: str) -> tuple[Image, Sampler]:
        """Return an image of three planes, and a sampler whose conversion makes alpha zero."""
        image = self.disjoint_image("", [self.memory() for _ in range(3)]).image
        with self._aside() as cb:
            self.send("prepare_image", cb=cb, image=image.id)
        conversion = Object(self, "conversion").id
        view = Image(image, name, Format.YCBCR, 2, View.FLAT, conversion=conversion)
        return view, Sampler(self, "sampler", conversion=conversion)

    def swapchain_image(self, name: str, alias: bool = False) -> Image:
        """Return the image of a frame(), or another in its memory.  Only the image has the name."""
        image = Object(self, "swapchain_image", name=name, alias=alias)
        return Image(image, "", Format.RGBA8, 1, View.FLAT)

    def sampler(
        self, name: str = "", compare: bool = False, unnormalized: bool = False, **filters: int
    ) -> Sampler:
        """The filters are magnify, minify and mipmap, 1 for linear, and max_lod."""
        return Sampler(
            self, "sampler", name=name, compare=compare, unnormalized=unnormalized, **filters
        )

    def scene(self, name: str, built: bool = True) -> Scene:
        # The driver's shaders for a build take long to compile, in vain if nothing executes.
        built &= self.expect.executes
        with self._aside() as cb:
            return Scene(self, "scene", cb=cb, name=name, built=built)

    def copy_scene(self, to: Scene, source: Scene) -> None:
        with self._aside() as cb:
            self.send("copy_scene", cb=cb, id=to.id, source=source.id)

    def target(self, side: int = 4, render_pass: bool = False, discards: bool = False) -> Target:
        """Draw into a new black target from now on, with a VkRenderPass or dynamic rendering."""
        color = self.image("color", side=side)
        target = Target(color, self.image("depth", [1.0], Format.D32, side), discards=discards)
        if render_pass:
            target.render_pass = self.create("render_pass", store=discards)
            target.framebuffer = self.create("framebuffer", **self._pass_arguments(target))
        self._target = target
        return target

    def pixels(self, image: Image | None = None) -> Buffer:
        """Return a copy of an image, or of the target's colours."""
        image = image or self._current_target().color
        buffer = self.buffer("", [0] * image.side**2)
        with self._aside() as cb:
            shape = {"format": image.format, "side": image.side}
            self.send("copy_image", cb=cb, image=image.image.id, buffer=buffer.id, **shape)
        return buffer

    def set(self, *bindings: Binding, via: Method = "write") -> Set:
        return Set(self, bindings, via)

    def cache(self, path: Path | None = None) -> Cache:
        return Cache(self, "cache", path=str(path or ""))

    # Pipelines

    def pipeline(
        self,
        *shaders: Shader,
        bindings: Sequence[Binding] = (),
        sets: Sequence[Set] = (),
        **options: Any,
    ) -> Pipeline:
        """bindings make set 0, in place of sets.  The options are those of Pipeline."""
        if self._target:
            options["render_pass"] = self._target.render_pass
        return Pipeline(self, shaders, [self.set(*bindings)] if bindings else sets, **options)

    def use(self, *shaders: Shader, offsets: Sequence[int] = (), **options: Any) -> Pipeline:
        """Create a pipeline and bind it with its sets."""
        pipeline = self.pipeline(*shaders, **options)
        self.bind(pipeline, offsets=offsets)
        return pipeline

    def bind(
        self, pipeline: Pipeline, sets: Sequence[Set] | None = None, offsets: Sequence[int] = ()
    ) -> None:
        """Bind a pipeline with its own sets, or with these.  The dynamic offsets are set 0's."""
        now = self._now
        now.pipeline, now.offsets = pipeline, offsets
        now.sets = pipeline.sets if sets is None else sets
        if now.cb:
            self._record_binds()

    def bind_sets(self, *sets: Set, offsets: Sequence[int] = ()) -> None:
        """Bind sets from 0 on, and leave the pipeline and any higher sets alone."""
        self._cb()
        self._now.sets, self._now.offsets = sets, offsets
        self._record_sets()

    def assume_bound(self, pipeline: Pipeline) -> None:
        """Go back to a pipeline that its bind point still holds, and record nothing."""
        self._now.pipeline, self._now.sets = pipeline, pipeline.sets

    def _bound(self) -> Pipeline:
        assert self._now.pipeline, "no pipeline is bound"
        return self._now.pipeline

    def _record_binds(self) -> None:
        if self._now.pipeline:
            self._now.pipeline.record_bind(self._now.cb)
            self._record_sets()

    def _record_sets(self) -> None:
        where = {"cb": self._now.cb, "point": self._bound().point, "layout": self._bound().layout}
        for index, item in enumerate(self._now.sets):
            item.record_bind(() if index else self._now.offsets, index=index, **where)

    # Command buffers

    def _cb(self, secondary: bool = False, **usage: Argument) -> int:
        now = self._now
        if not now.cb:
            now.cb = self.create("command_buffer", name=now.name, secondary=secondary)
            self.send("begin", cb=now.cb, **usage)
            self._record_binds()
        return now.cb

    def record(self, verb: str, **arguments: Argument) -> None:
        self.send(verb, cb=self._cb(), **arguments)

    @contextmanager
    def _apart(self, recording: _Recording) -> Iterator[None]:
        outer, self._now = self._now, recording
        yield
        self._now = outer

    @contextmanager
    def _aside(self) -> Iterator[int]:
        """Run set-up commands at once, in a command buffer of their own."""
        with self._apart(_Recording()):
            yield self._cb()
            self.submit()

    def finish(self) -> int:
        """End the command buffer and return it, for submit() or record_again()."""
        cb, self._now.cb = self._cb(), 0
        self.send("finish", cb=cb)
        return cb

    def submit(self, cb: int = 0, wait: Wait = "fence") -> None:
        """Submit a finished command buffer.  Or finish, submit and free the present one."""
        submitted = cb or self.finish()
        # Where nothing executes, polling would never end.
        how = wait if self.expect.executes else wait.removeprefix("poll ")
        self.send("submit", cb=submitted, wait=how)
        if not cb and wait != "never":
            self.release(submitted)

    @contextmanager
    def frame(self, **boundary: bool) -> Iterator[None]:
        """Present after the block, without waiting for its work.  Needs the feature swapchain."""
        if not self.expect.executes:
            raise Skip("nothing can be presented")
        with self._aside() as cb:
            self.send("acquire", cb=cb)
        yield
        self.send("present", **boundary)

    def record_again(self, cb: int, reset_pool: bool = False) -> None:
        if reset_pool:
            self.send("reset_pool", cb=cb)
        self._now.cb = cb
        self.send("begin", cb=cb)
        self._record_binds()

    @contextmanager
    def secondary(
        self, name: str, in_pass: bool = False, statistics: Sequence[str] = ()
    ) -> Iterator[int]:
        """Record the block into a secondary command buffer, for execute() in such a query."""
        mask = sum(_STATISTICS[item] for item in statistics)
        with self._apart(_Recording(name, in_pass=in_pass)):
            yield self._cb(secondary=True, in_pass=in_pass, simultaneous=True, statistics=mask)
            self.finish()

    def execute(self, secondary: int) -> None:
        """Run a secondary command buffer, which leaves nothing bound."""
        self.record("execute", id=secondary)

    @contextmanager
    def thread(self, name: str) -> Iterator[None]:
        """Set the block's calls aside for a thread that join() runs.  They can read nothing."""
        self.instance.process.send("thread")
        self.instance.in_thread = True
        with self._apart(_Recording(name)):
            yield
        self.instance.in_thread = False
        self.instance.process.send("end")

    def join(self) -> None:
        self.instance.process.send("join")

    def join_in_messenger(self) -> None:
        """Have the next call of the messenger run the last thread, and wait for it."""
        self.instance.process.send("in_messenger")

    def signal(self, kind: Literal["event", "timestamp"]) -> int:
        """Record one, for await_signal()."""
        return self.create(kind, cb=self._cb())

    def await_signal(self, signal: int) -> None:
        self.send("await", id=signal)

    def gate(self) -> int:
        """Record a wait for the host's open_gate()."""
        return self.create("gate", cb=self._cb())

    def open_gate(self, gate: int) -> None:
        self.send("open_gate", id=gate)

    def barrier(self, masks: Sequence[int] | None = ()) -> None:
        """Record a full barrier, or one with these masks of harness.barriers.  None is none."""
        if masks is not None:
            self.record("barrier", masks=masks)

    def event_barrier(self) -> None:
        self.create("event_barrier", cb=self._cb())

    @contextmanager
    def barriers(self, masks: Sequence[int] | None) -> Iterator[None]:
        """Follow the block's dispatches and passes with this barrier, and not a full one."""
        outer, self._masks = self._masks, masks
        yield
        self._masks = outer

    def begin_label(self, name: str) -> None:
        self.record("label", kind="begin", name=name)

    @contextmanager
    def label(self, name: str) -> Iterator[None]:
        self.begin_label(name)
        yield
        self.record("label", kind="end")

    def insert_label(self, name: str) -> None:
        self.record("label", kind="insert", name=name)

    @contextmanager
    def only_if(self, condition: Buffer) -> Iterator[None]:
        """Conditional rendering, on the buffer's first word."""
        self.record("condition", buffer=condition.id)
        yield
        self.record("condition")

    @contextmanager
    def query(self, *statistics: str) -> Iterator[Buffer]:
        """Count the block's samples, or its statistics, into the buffer that is given to it."""
        results = self.buffer("", [0] * max(len(statistics), 1))
        mask = sum(_STATISTICS[name] for name in statistics)
        pool = self.create("begin_query", cb=self._cb(), statistics=mask)
        yield results
        self.record("end_query", id=pool, buffer=results.id)

    # Dispatches and traces

    def push(self, data: Data) -> None:
        if data:
            self.record("push", layout=self._bound().layout, data=pack(data))

    def dispatch(self, x: int = 1, y: int = 1, z: int = 1, push: Data = ()) -> None:
        self._launch("dispatch", push, size=[x, y, z])

    def dispatch_indirect(self, buffer: Buffer, offset: int = 0, push: Data = ()) -> None:
        self._launch("dispatch", push, indirect=buffer.id, offset=offset)

    def trace(self, x: int = 1, y: int = 1, z: int = 1, push: Data = ()) -> None:
        self._launch("trace", push, pipeline=self._bound().objects[0].id, size=[x, y, z])

    def trace_indirect(self, buffer: Buffer, offset: int = 0) -> None:
        pipeline = self._bound().objects[0].id
        self._launch("trace", (), pipeline=pipeline, indirect=buffer.id, offset=offset)

    def trace_indirect2(self, x: int, y: int, z: int) -> None:
        """Take the ray generation shader's table from a buffer too, and have no other."""
        pipeline = self._bound().objects[0].id
        self._launch("trace", (), pipeline=pipeline, with_tables=True, size=[x, y, z])

    def _launch(self, verb: str, push: Data, **arguments: Argument) -> None:
        self.push(push)
        self.record(verb, **arguments)
        self.barrier(self._masks)

    # Draws

    def _current_target(self) -> Target:
        return self._target or self.target()

    @staticmethod
    def _pass_arguments(target: Target) -> dict[str, Argument]:
        return {
            "color": target.color.id,
            "depth": target.depth.id,
            "side": target.color.side,
            "render_pass": target.render_pass,
            "framebuffer": target.framebuffer,
            "store": target.discards,
        }

    @contextmanager
    def one_pass(self, secondaries: bool = False, flags: int = 0) -> Iterator[None]:
        """Put the block's draws in one render pass.  Otherwise each has its own."""
        if self._now.in_pass:
            yield
            return
        arguments = self._pass_arguments(self._current_target())
        self.record("begin_pass", secondaries=secondaries, flags=flags, **arguments)
        self._now.in_pass = True
        yield
        self._now.in_pass = False
        self.record("end_pass", **arguments)
        if not flags & _SUSPENDING:
            self.barrier(self._masks)

    def vertices(self, buffer: Buffer, binding: int = 0, offset: int = 0, size: int = 0) -> None:
        self.record("bind_vertices", buffer=buffer.id, binding=binding, offset=offset, size=size)

    def indices(
        self, buffer: Buffer | None, offset: int = 0, bits: int = 32, size: int = 0
    ) -> None:
        """A size needs maintenance5, and no buffer maintenance6."""
        number = buffer.id if buffer else 0
        self.record("bind_indices", buffer=number, offset=offset, size=size, type=bits == 32)

    def draw(
        self,
        count: int = 3,
        instances: int = 1,
        first: int = 0,
        first_instance: int = 0,
        push: Data = (),
    ) -> None:
        self._draw("draw", push, kind="plain", numbers=[count, instances, first, first_instance])

    def draw_indexed(self, count: int, first: int = 0, vertex_offset: int = 0) -> None:
        self._draw("draw", (), kind="indexed", numbers=[count, 1, first, vertex_offset % 2**32, 0])

    def draw_mesh(self, x: int = 1, push: Data = ()) -> None:
        self._draw("draw", push, kind="mesh", numbers=[x, 1, 1])

    def draw_indirect(
        self,
        buffer: Buffer,
        offset: int = 0,
        draws: int = 1,
        kind: DrawKind = "plain",
        count: Buffer | None = None,
        push: Data = (),
        gap: int = 0,
    ) -> None:
        """With a count buffer, draws is the maximum.  gap is the bytes between two draws."""
        buffers = {"buffer": buffer.id, "count": count.id if count else 0, "gap": gap}
        self._draw("draw_indirect", push, kind=kind, offset=offset, draws=draws, **buffers)

    def generate(
        self,
        sequences: Buffer,
        most: int = 1,
        execution_set: Object | None = None,
        count: Buffer | None = None,
    ) -> None:
        """Run the draws or dispatches that player/generated.c describes."""
        memory = self.create("memory", **_PREPROCESS_BUFFER)
        arguments = {
            "pipeline": self._bound().objects[0].id,
            "set": execution_set.id if execution_set else 0,
            "buffer": sequences.id,
            "sequences": most,
            "count": count.id if count else 0,
            "scratch": self.create("buffer", memory=memory, **_PREPROCESS_BUFFER),
            "size": _PREPROCESS_BUFFER["size"],
        }
        if self._bound().shaders[0].stage == "comp":
            self._launch("generate", (), **arguments)
        else:
            self.draw_with("generate", draws=True, **arguments)

    def draw_with(self, verb: str, **arguments: Argument) -> None:
        self._draw(verb, (), **arguments)

    def _draw(self, verb: str, push: Data, **arguments: Argument) -> None:
        with self.one_pass():
            self.record("viewport", side=self._current_target().color.side)
            self.push(push)
            self.record(verb, **arguments)
