# SPDX-License-Identifier: MIT
"""Shaders made ready to run: as a pipeline, as linked libraries or as shader objects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .descriptors import Set
from .device import Device, Object
from .process import Argument
from .resources import pack
from .shader import STAGES, Shader

_GRAPHICS, _COMPUTE, _RAY_TRACING = 0, 1, 1000165000
_LIBRARY, _LINK_OPTIMIZED, _RETAIN, _DESCRIPTOR_BUFFER = 0x800, 0x400, 0x800000, 0x20000000
_VERTEX_INPUT, _PRE_RASTERIZATION, _FRAGMENT, _OUTPUT = 1, 2, 4, 8
_DESCRIPTOR_HEAP = 1 << 36
_NO_TASK_SHADER = 0x8
_TOPOLOGIES = {"points": 0, "triangles": 3, "strip": 4, "patches": 10}
_ROBUSTNESS = {"default": 0, "off": 1, "on": 2, "on2": 3}

Form = Literal["pipeline", "libraries", "optimized libraries", "objects", "linked objects"]


@dataclass(frozen=True)
class Input:
    """A vertex binding, which feeds one vec4 to the location of its own number."""

    stride: int = 16
    offset: int = 0
    per_instance: bool = False
    divisor: int = 1


class Cache(Object):
    def save(self, path: Path) -> None:
        self.device.send("save", id=self.id, path=str(path))


class Pipeline:
    def __init__(
        self,
        device: Device,
        shaders: Sequence[Shader],
        sets: Sequence[Set],
        *,
        name: str = "",
        names: Sequence[str] = (),  # of the modules or shader objects
        form: Form = "pipeline",
        constants: Mapping[int, int] | None = None,
        cache: Cache | None = None,
        binaries: Path | None = None,  # where save_binaries() wrote
        identifier: bool = False,  # of a compute shader's module, in its place
        robustness: Sequence[str] = (),  # of storage buffers, uniform buffers and vertex inputs
        flags: int = 0,
        link_flags: int = 0,  # which its libraries do not get
        independent: bool = False,  # whether the sets are, and each library has its own layout
        inputs: Sequence[Input] = (),
        topology: str = "triangles",
        restart: bool = False,
        depth_test: bool = False,
        render_pass: int = 0,
        heap_offsets: Sequence[int] = (),  # of a compute shader's bindings, as in player/heaps.c
    ):
        self.device, self.shaders, self.sets, self.form = device, shaders, sets, form
        stage = shaders[0].stage
        self.point = _COMPUTE if stage == "comp" else _RAY_TRACING if stage == "rgen" else _GRAPHICS
        set_layouts = [item.layout for item in sets]
        self.layout, *self._library_layouts = [
            device.create("layout", set_layouts=set_layouts, independent=independent)
            for _ in range(1 + 4 * independent)
        ]

        constants = constants or {}
        common: dict[str, Argument] = {
            "entry": shaders[0].entry,
            "constant_ids": list(constants),
            "constants": pack(list(constants.values())),
        }
        self._state: dict[str, Argument] = {
            "strides": [item.stride for item in inputs],
            "offsets": [item.offset for item in inputs],
            "rates": [item.per_instance for item in inputs],
            "divisors": [item.divisor for item in inputs],
            "topology": _TOPOLOGIES[topology],
            "restart": restart,
            "depth_test": depth_test,
        }
        self._stages = [STAGES[shader.stage] for shader in shaders]
        names = names or [""] * len(shaders)

        if form.endswith("objects"):
            self.objects = [
                Object(
                    device,
                    "shader",
                    name=names[index],
                    path=device.spirv(shader),
                    binary=str(binaries / shader.name) if binaries else "",
                    flags=_NO_TASK_SHADER if shader.stage == "mesh" and not index else 0,
                    stages=self._stages[index : index + 1],
                    next_stage=sum(self._stages[index + 1 : index + 2]),
                    set_layouts=set_layouts,
                    **common,
                )
                for index, shader in enumerate(shaders)
            ]
            if form == "linked objects":
                device.send(
                    "link_shaders",
                    ids=[item.id for item in self.objects],
                    flags=_NO_TASK_SHADER if stage == "mesh" else 0,
                    stages=self._stages,
                    set_layouts=set_layouts,
                    **{f"path{n}": device.spirv(shader) for n, shader in enumerate(shaders)},
                    **common,
                )
            return

        common |= {
            "layout": self.layout,
            "cache": cache.id if cache else 0,
            "robustness": [_ROBUSTNESS[word] for word in robustness],
            "render_pass": render_pass,
        }
        if heap_offsets:
            common |= {"layout": 0, "heap_offsets": heap_offsets}
            flags |= _DESCRIPTOR_HEAP
        flags |= _DESCRIPTOR_BUFFER * any(item.via == "buffer" for item in sets)
        modules = [
            device.create("module", name=module_name, path=device.spirv(shader))
            for shader, module_name in zip(shaders, names, strict=True)
        ]
        if form == "pipeline":
            verb = {_GRAPHICS: "graphics", _COMPUTE: "compute", _RAY_TRACING: "ray"}[self.point]
            common |= self._state | {"modules": modules, "stages": self._stages}
            common["identifier"] = identifier
            common["binary"] = str(binaries / shaders[0].name) if binaries else ""
            self.objects = [Object(device, f"{verb}_pipeline", name=name, flags=flags, **common)]
        else:
            self.objects = [self._link(modules, name, flags, link_flags, common)]
        for module in modules:
            device.release(module)

    def _link(
        self,
        modules: list[int],
        name: str,
        flags: int,
        link_flags: int,
        common: dict[str, Argument],
    ) -> Object:
        optimized = self.form == "optimized libraries"
        parts = {
            _VERTEX_INPUT: slice(0),
            _PRE_RASTERIZATION: slice(-1),
            _FRAGMENT: slice(-1, None),
            _OUTPUT: slice(0),
        }
        layouts = self._library_layouts or [self.layout] * len(parts)
        libraries = [
            self.device.create(
                "graphics_pipeline",
                parts=part,
                flags=flags | _LIBRARY | optimized * _RETAIN,
                modules=modules[shaders],
                stages=self._stages[shaders],
                **common | {"layout": layout},
                **self._state,
            )
            for (part, shaders), layout in zip(parts.items(), layouts, strict=True)
        ]
        flags |= link_flags | optimized * _LINK_OPTIMIZED
        return Object(
            self.device, "graphics_pipeline", name=name, flags=flags, libraries=libraries, **common
        )

    def execution_set(self, count: int) -> Object:
        """Return one for generated commands, with this pipeline at index 0."""
        return Object(self.device, "execution_set", pipeline=self.objects[0].id, count=count)

    def join(self, execution_set: Object, index: int) -> None:
        where = {"set": execution_set.id, "index": index}
        self.device.send("write_execution_set", pipeline=self.objects[0].id, **where)

    def save_binaries(self, directory: Path) -> None:
        directory.mkdir(exist_ok=True)
        for shader, item in zip(self.shaders, self.objects, strict=True):
            self.device.send("save", id=item.id, path=str(directory / shader.name))

    @property
    def from_binaries(self) -> bool:
        """Whether the driver took the binaries.  If not, the SPIR-V was used."""
        return all(item.describe()["from_binary"] for item in self.objects)

    def destroy(self) -> None:
        for item in self.objects:
            item.destroy()
        self.device.release(self.layout)

    def record_bind(self, cb: int) -> None:
        ids = [item.id for item in self.objects]
        if self.form.endswith("objects"):
            self.device.send(
                "bind_shaders", cb=cb, point=self.point, ids=ids, stages=self._stages, **self._state
            )
        else:
            self.device.send("bind_pipeline", cb=cb, point=self.point, id=ids[0])
