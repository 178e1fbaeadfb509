# SPDX-License-Identifier: MIT
"""Acceleration structures that are built from a test's own buffers."""

from dataclasses import dataclass
from enum import IntEnum

from .gpu import Gpu
from .resources import U64, Buffer, Data, Scene
from .shader import Shader

IDENTITY = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]
# The ray of PROBE meets it.
CORNERS = [-1.0, -1.0, 2.0, 3.0, -1.0, 2.0, -1.0, 3.0, 2.0]

PROBE = Shader(
    "probe.comp",
    """
layout(binding = 0) buffer Out { uint hits; };
layout(binding = 1) uniform accelerationStructureEXT scene;
void main() {
   rayQueryEXT query;
   rayQueryInitializeEXT(query, scene, 0, 0xff, vec3(0), 0, vec3(0, 0, 1), 9);
   for (hits = 0; rayQueryProceedEXT(query);)
      hits++;
}
""",
)

_STRUCTURE_SIZE = 16384
_GENERIC = 2
_RGB32_FLOAT = 106


class Kind(IntEnum):
    """VkGeometryTypeKHR"""

    TRIANGLES = 0
    BOXES = 1
    INSTANCES = 2


class Structure(Scene):
    """One of the generic type, in a buffer with the same name."""

    def __init__(self, gpu: Gpu, name: str, storage: Buffer | None = None):
        self.storage = storage or gpu.buffer(name, size=_STRUCTURE_SIZE)
        shape = {"storage": self.storage.id, "size": _STRUCTURE_SIZE, "level": _GENERIC}
        super().__init__(gpu, "structure", name=name, **shape)

    @property
    def address(self) -> int:
        return self.describe()["address"]


@dataclass
class Build:
    target: Structure
    kind: Kind
    data: int
    count: int = 1
    source: Structure | None = None  # for an update


def build(gpu: Gpu, *builds: Build, **more: int) -> None:
    """Record one call.  The keywords are the other arguments of player/builds.c."""
    usual = {
        "geometries": 1,
        "format": _RGB32_FLOAT,
        "stride": 12,
        "max_vertex": 2,
        "index_type": 1,
    }
    gpu.record(
        "build",
        targets=[item.target.id for item in builds],
        sources=[item.source.id if item.source else 0 for item in builds],
        types=[item.kind for item in builds],
        data=[item.data for item in builds],
        counts=[item.count for item in builds],
        **usual | more,
    )


def upload(gpu: Gpu, data: Data, name: str = "") -> U64:
    return gpu.buffer(name, data).address()


def instance(reference: int, transform: Data = IDENTITY, mask: int = 0xFF) -> Data:
    return [*transform, mask << 24, 0, U64(reference)]


def triangle(gpu: Gpu, name: str = "triangle") -> Structure:
    structure = Structure(gpu, name)
    build(gpu, Build(structure, Kind.TRIANGLES, upload(gpu, CORNERS)))
    return structure


def scene_of(gpu: Gpu, *references: int, name: str = "scene") -> Structure:
    scene = Structure(gpu, name)
    data = [word for reference in references for word in instance(reference)]
    build(gpu, Build(scene, Kind.INSTANCES, upload(gpu, data), len(references)))
    return scene


def probe(gpu: Gpu, scene: Structure) -> Buffer:
    """Record a ray, and return the count of the triangles that it meets."""
    hits = gpu.buffer("hits", [9])
    gpu.use(PROBE, bindings=[hits, scene])
    gpu.dispatch()
    return hits
