# SPDX-License-Identifier: MIT
"""RADV on the no-op amdgpu shim, where a test reads the command stream and plays the GPU."""

import os
import re
import struct
from dataclasses import dataclass
from typing import Any

from .case import Case
from .errors import Failure
from .gpu import Gpu

_VA_MASK = (1 << 48) - 1
_LARGEST_UPLOAD = 1 << 20  # rings are larger
_PREFIX = 16  # from the record in struct radv_gpu_av_prefix to its end

# From gpu_av_layout.h
_RECORD, _RESULTS, _TIMER_ENTRY = "<QQQ8xII", "<QQII24xI", "<QQ"
_SLOT, _FAULT_LOG, _FAULT = "<II4x", "<I4x", "<QII3II3II"

_PACKET = re.compile(r"^[0-9a-f]{8} +([A-Z][A-Z0-9_]+)(?:\(.*\))*:", re.MULTILINE)
_USER_DATA = re.compile(r"(?:SPI_SHADER_USER_DATA_(\w\w)|(COMPUTE)_USER_DATA)_\d+ <- (\w+)")
_LAUNCHES = ("DRAW_", "DISPATCH_")


def select(environment: dict[str, str], chip: str) -> dict[str, str]:
    """Return the environment with RADV posing as the chip, and ACO's validators on."""
    icd = environment["GPU_AV_RADV_ICD"]
    preloads = [environment.get("LD_PRELOAD"), environment["GPU_AV_SHIM"]]
    return environment | {
        "VK_DRIVER_FILES": icd,
        "VK_ICD_FILENAMES": icd,
        "LD_PRELOAD": ":".join(filter(None, preloads)),
        "AMDGPU_GPU_ID": chip,
        "ACO_DEBUG": "validateir,validatera",
    }


@dataclass(frozen=True)
class Record:
    address: int
    results: int
    timer_table: int
    command: int
    descriptors: int  # where the dynamic descriptors are


@dataclass(frozen=True)
class Launch:
    """A draw or dispatch packet, and the record of each hardware stage that was given one."""

    packet: str
    records: dict[str, Record]
    marker: tuple[int, int] | None  # the address and value of the last word written before it

    @property
    def record(self) -> Record:
        (record,) = set(self.records.values())
        return record


class Card:
    """Starts a process whose submissions and GPU memory can be seen."""

    def __init__(self, case: Case, *features: str, env: dict[str, str] | None = None, **more: Any):
        base = case.settings.environment
        shim = base["GPU_AV_SHIM"]
        spied = {
            "LD_PRELOAD": base["LD_PRELOAD"].replace(shim, f"{base['GPU_AV_SPY']}:{shim}"),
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

    def write(self, layout: str, address: int, *values: int) -> None:
        self._process.sync()
        if (host := self._host(address, struct.calcsize(layout))) is None:
            raise Failure(f"the GPU has no memory at {address:#x}")
        with open(f"/proc/{self._process.pid}/mem", "r+b", buffering=0) as memory:
            os.pwrite(memory.fileno(), struct.pack(layout, *values), host)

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
        return Record(prefix[0], fields[0], fields[1], fields[3], self._window + user_data)

    def launches(self, cb: int) -> list[Launch]:
        """Submit a command buffer, and return its launches, queue by queue."""
        before = len(self._process.read("stderr"))
        self.gpu.submit(cb)
        _, *parts = _PACKET.split(self._process.read("stderr")[before:])
        lines = self._process.read("memory").splitlines()
        self._buffers = [[int(word, 16) for word in line.split()] for line in reversed(lines)]

        launches: list[Launch] = []
        records: dict[str, Record] = {}
        marker = None
        for packet, text in zip(parts[::2], parts[1::2], strict=True):
            for graphics, compute, value in _USER_DATA.findall(text):
                if record := self._follow(int(value, 0)):
                    records[graphics or compute] = record
            if packet == "WRITE_DATA":
                words = [int(word, 16) for word in re.findall(r"^([0-9a-f]{8})\b", text, re.M)]
                marker = words[2] << 32 | words[1], words[3]
            if packet.startswith(_LAUNCHES):
                launches.append(Launch(packet, records, marker))
                records, marker = {}, None
        return launches

    def _timer(self, record: Record, stage: int) -> tuple[int, ...]:
        entry = self.read(_TIMER_ENTRY, record.timer_table + stage * struct.calcsize(_TIMER_ENTRY))
        if not entry or not entry[0]:
            raise Failure(f"the record has no site table for stage {stage}")
        return entry

    def plant_fault(
        self, record: Record, stage: int, values: list[int], row: int = 0, count: int = 1
    ) -> None:
        """Write what a shader does when a site fails, in invocation (1, 2, 3)."""
        results = self.read(_RESULTS, record.results)
        assert results
        slots, log, reserve_mask, _, first_command = results
        (used,) = self.read(_FAULT_LOG, log) or ()
        index = reserve_mask + 2 + used
        stamp = [self._timer(record, stage)[0], row, first_command + record.command, 1, 2, 3]
        fault = log + struct.calcsize(_FAULT_LOG) + used * struct.calcsize(_FAULT)
        self.write(_SLOT, slots + index * struct.calcsize(_SLOT), 0x5107, count)
        self.write(_FAULT, fault, *stamp, 0, *values, index + 1)
        self.write(_FAULT_LOG, log, used + 1)

    def plant_time(self, record: Record, stage: int, ticks: int, invocations: int) -> None:
        self.write("<QQ", self._timer(record, stage)[1], ticks, invocations)

    def plant_lines(self, record: Record, stage: int, counters: list[int]) -> None:
        """Write the first of the line counters, which follow a timer's shards."""
        self.write(f"<{len(counters)}Q", self._timer(record, stage)[1] + 8 * 64, *counters)

    def lose(self) -> None:
        """Make every later submission fail."""
        self._process.sync()
        (self._process.directory / "lost").touch()


# mesa_shader_stage
VERTEX, FRAGMENT, COMPUTE = 0, 4, 5
