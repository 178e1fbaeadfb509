# SPDX-License-Identifier: MIT
"""RADV without a card: on the executor, or on the no-op shim with its command stream in view."""

import os
import re
import struct
from dataclasses import dataclass
from typing import Any

from .case import Case
from .environment import environment as runners_environment
from .gpu import Gpu

_VA_MASK = (1 << 48) - 1
_LARGEST_UPLOAD = 1 << 20  # rings are larger
_PREFIX = 16  # from the record in struct radv_gpu_av_prefix to its end

_RECORD = "<QQQ8xII"  # from gpu_av_layout.h

_EXECUTOR = "libamdgpu_emu.so"
_NOT_MODELLED = 71  # the executor's exit status

_PACKET = re.compile(r"^[0-9a-f]{8} +([A-Z][A-Z0-9_]+)(?:\(.*\))*:", re.MULTILINE)
_USER_DATA = re.compile(r"(?:SPI_SHADER_USER_DATA_(\w\w)|(COMPUTE)_USER_DATA)_\d+ <- (\w+)")
_LAUNCHES = ("DRAW_", "DISPATCH_")


def select(environment: dict[str, str], chip: str) -> dict[str, str]:
    """Return the environment with RADV on the executor, and ACO's validators on."""
    icd = environment["GPU_AV_RADV_ICD"]
    preloads = [environment.get(name) for name in ("LD_PRELOAD", "GPU_AV_EXECUTOR", "GPU_AV_SHIM")]
    return environment | {
        "VK_DRIVER_FILES": icd,
        "VK_ICD_FILENAMES": icd,
        "LD_PRELOAD": ":".join(filter(None, preloads)),
        "AMDGPU_GPU_ID": chip,
        "ACO_DEBUG": "validateir,validatera",
    }


def deselect() -> dict[str, str]:
    """Return the variables that give a process the runner's own driver back."""
    return {
        name: runners_environment().get(name, "")
        for name in ("LD_PRELOAD", "VK_DRIVER_FILES", "VK_ICD_FILENAMES")
    }


def without_executor(environment: dict[str, str], *instead: str) -> dict[str, str]:
    preloads: list[str] = []
    for library in environment["LD_PRELOAD"].split(":"):
        preloads += instead if library.endswith(_EXECUTOR) else [library]
    return environment | {"LD_PRELOAD": ":".join(preloads)}


def not_modelled(case: Case) -> str:
    """Return what the executor ended one of the processes for lack of, if it did."""
    for process in case.processes:
        found = re.search("^amdgpu-emu: unsupported: (.*)", process.read("stderr"), re.MULTILINE)
        if found and process.status == _NOT_MODELLED:
            return found[1]
    return ""


@dataclass(frozen=True)
class Record:
    address: int
    command: int
    descriptors: int  # where the dynamic descriptors are


@dataclass(frozen=True)
class Launch:
    """A draw or dispatch packet, and the record of each hardware stage that was given one."""

    packet: str
    records: dict[str, Record]
    before: list[str]  # the packets since the last launch

    @property
    def record(self) -> Record:
        (record,) = set(self.records.values())
        return record


class Card:
    """Starts a process whose submissions and GPU memory can be seen.  Nothing executes."""

    def __init__(self, case: Case, *features: str, env: dict[str, str] | None = None, **more: Any):
        base = case.settings.environment
        spied = {
            "LD_PRELOAD": without_executor(base, base["GPU_AV_SPY"])["LD_PRELOAD"],
            "RADV_DEBUG": "dumpibs",
            "AMD_COLOR": "0",
        }
        self.gpu: Gpu = case.start(*features, env=spied | (env or {}), **more)
        self.chip = base["AMDGPU_GPU_ID"]
        # Where 32-bit pointers point.  GFX8 has no upper half of the address space.
        self._window = 0 if self.chip == "polaris10" else 0xFFFF8000 << 32
        self._process = self.gpu.instance.process
        # Each one's GPU address, size and host address, the newest first, as of the last launches.
        self._buffers: list[list[int]] = []

    def _host(self, address: int, size: int) -> int | None:
        for start, length, host in self._buffers:
            offset = (address & _VA_MASK) - (start & _VA_MASK)
            if 0 <= offset <= length - size:
                return host + offset
        return None

    def read(self, layout: str, address: int) -> tuple[int, ...] | None:
        """Return None if the GPU has no memory there."""
        size = struct.calcsize(layout)
        if (host := self._host(address, size)) is None:
            return None
        with open(f"/proc/{self._process.pid}/mem", "rb", buffering=0) as memory:
            return struct.unpack(layout, os.pread(memory.fileno(), size, host))

    def low_memory(self) -> list[bytes]:
        """Return the buffers that 32-bit pointers reach, which hold code and uploaded data."""
        with open(f"/proc/{self._process.pid}/mem", "rb", buffering=0) as memory:
            return [
                os.pread(memory.fileno(), size, host)
                for start, size, host in self._buffers
                if (start ^ self._window) & _VA_MASK < 2**32 and size <= _LARGEST_UPLOAD
            ]

    def _follow(self, user_data: int) -> Record | None:
        """Do with a user SGPR as an instrumented shader does."""
        prefix = self.read("<Q", self._window + user_data - _PREFIX)
        fields = prefix and self.read(_RECORD, prefix[0])
        if not prefix or not fields or not all(self.read("<Q", item) for item in fields[:2]):
            return None
        return Record(prefix[0], fields[3], self._window + user_data)

    def launches(self, cb: int) -> list[Launch]:
        """Submit a command buffer, and return its launches, queue by queue."""
        before = len(self._process.read("stderr"))
        self.gpu.submit(cb)
        _, *parts = _PACKET.split(self._process.read("stderr")[before:])
        lines = self._process.read("memory").splitlines()
        self._buffers = [[int(word, 16) for word in line.split()] for line in reversed(lines)]

        launches: list[Launch] = []
        records: dict[str, Record] = {}
        packets: list[str] = []
        for packet, text in zip(parts[::2], parts[1::2], strict=True):
            for graphics, compute, value in _USER_DATA.findall(text):
                if record := self._follow(int(value, 0)):
                    records[graphics or compute] = record
            packets.append(packet + text)
            if packet.startswith(_LAUNCHES):
                launches.append(Launch(packet, records, packets[:-1]))
                records, packets = {}, []
        return launches
