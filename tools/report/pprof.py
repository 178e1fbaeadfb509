# SPDX-License-Identifier: MIT
"""The profile as pprof's profile.proto, gzipped.  A shader is the outermost frame of its stacks."""

import gzip
from collections.abc import Iterable

from ..console import Error
from . import calls
from .cost import Measure
from .profile import Call, Place, Profile
from .reader import COUNTS
from .run import Run
from .words import visible

# The fields of the message Profile.
_SAMPLE_TYPE, _SAMPLE, _MAPPING, _LOCATION, _FUNCTION, _STRING = range(1, 7)
_DEFAULT_SAMPLE_TYPE = 14

_ONLY_MAPPING = 1


def _varint(number: int) -> bytes:
    number = min(number, 2**63 - 1)
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def _packed(numbers: Iterable[int]) -> bytes:
    return b"".join(map(_varint, numbers))


def _field(tag: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(tag << 3) + _varint(value)
    return _varint(tag << 3 | 2) + _varint(len(value)) + value


def _message(*values: int | bytes) -> bytes:
    """Encode a message whose fields are numbered from 1."""
    return b"".join(_field(tag, value) for tag, value in enumerate(values, 1))


class _Writer:
    def __init__(self) -> None:
        self.data = bytearray()
        self._strings: dict[str, int] = {}
        self._functions: dict[tuple[str, str], int] = {}
        self._locations: dict[tuple[int, int, int], int] = {}
        self.string("")

    def add(self, tag: int, value: int | bytes) -> None:
        self.data += _field(tag, value)

    def string(self, text: str) -> int:
        if text not in self._strings:
            self._strings[text] = len(self._strings)
            self.add(_STRING, visible(text).encode())
        return self._strings[text]

    def _function(self, name: str, file: str) -> int:
        if (name, file) not in self._functions:
            number = self._functions[name, file] = len(self._functions) + 1
            # Without a system name, pprof does not take the name for C++ and shorten it.
            self.add(_FUNCTION, _message(number, self.string(name), 0, self.string(file)))
        return self._functions[name, file]

    def location(self, call: Call) -> int:
        file, line, offset = call.place
        function = self._function(call.function, file)
        if (key := (function, line, offset)) not in self._locations:
            number = self._locations[key] = len(self._locations) + 1
            self.add(_LOCATION, _message(number, _ONLY_MAPPING, offset, _message(function, line)))
        return self._locations[key]


def _type(measure: Measure) -> tuple[str, str]:
    if not measure.is_time:
        return measure.name, "count"
    return ("time", "nanoseconds") if measure.unit == "ns" else (measure.unit, "count")


def _add_samples(writer: _Writer, profile: Profile, measures: list[Measure]) -> None:
    for code in profile.codes.values():
        shader = Call(code.title, Place("", 0, 0))
        for stack, cost in calls.stacks(code):
            values = [round(m.of(cost)) if m.unit in ("", profile.unit) else 0 for m in measures]
            if any(values):
                named = [call._replace(function=call.function or code.title) for call in stack]
                locations = map(writer.location, [*reversed(named), shader])
                label = _message(writer.string("stage"), writer.string(code.stage))
                writer.add(_SAMPLE, _message(_packed(locations), _packed(values), label))


def render(run: Run) -> bytes:
    profiles = [profile for profile in run.profiles.values() if profile.codes]
    if not profiles:
        raise Error("--pprof: the logs have no profile; run with MESA_GPU_AV=lines or counts")
    measures = [profile.time for profile in profiles if profile.has_time or not profile.has_counts]
    if any(profile.has_counts for profile in profiles):
        measures += map(Measure, COUNTS)

    writer = _Writer()
    for measure in measures:
        writer.add(_SAMPLE_TYPE, _message(*map(writer.string, _type(measure))))
    writer.add(_DEFAULT_SAMPLE_TYPE, writer.string(_type(profiles[0].measure)[0]))
    # The last four say that names and lines are known, so that pprof looks for no program.
    writer.add(_MAPPING, _message(_ONLY_MAPPING, 0, 0, 0, writer.string("shaders"), 0, 1, 1, 1, 1))
    for profile in profiles:
        _add_samples(writer, profile, measures)
    return gzip.compress(writer.data, mtime=0)
