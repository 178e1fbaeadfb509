# SPDX-License-Identifier: MIT
"""A device in the player, and the numbering of its objects."""

from dataclasses import dataclass, field
from pathlib import Path

from .expect import Expect
from .process import Argument, Process
from .shader import Shader


@dataclass
class Instance:
    """What the devices of one process share."""

    process: Process
    expect: Expect
    shader_cache: Path
    devices: list["Device"] = field(default_factory=list)
    last_id: int = 0
    free_ids: list[int] = field(default_factory=list)
    in_thread: bool = False


def parse_numbers(reply: str) -> dict[str, int]:
    return {key: int(value) for key, value in (word.split("=") for word in reply.split())}


class Device:
    def __init__(self, instance: Instance):
        self.instance = instance
        self.expect = instance.expect
        self.alive = False
        self._index = len(instance.devices)
        instance.devices.append(self)

    def send(self, verb: str, **arguments: Argument) -> None:
        self.instance.process.send(verb, device=self._index, **arguments)

    def ask(self, verb: str, **arguments: Argument) -> str:
        assert not self.instance.in_thread, "a thread's calls have not run yet"
        return self.instance.process.ask(verb, device=self._index, **arguments)

    def create(self, verb: str, **arguments: Argument) -> int:
        instance = self.instance
        if instance.free_ids and not instance.in_thread:
            number = instance.free_ids.pop()
        else:
            number = instance.last_id = instance.last_id + 1
        self.send(verb, id=number, **arguments)
        return number

    def release(self, number: int) -> None:
        self.send("destroy", id=number)
        if not self.instance.in_thread:
            self.instance.free_ids.append(number)

    def spirv(self, shader: Shader) -> str:
        self.expect.shaders.append(shader)
        return str(shader.compile(self.instance.shader_cache))

    def destroy(self) -> None:
        """Destroy the device and its objects."""
        if self.alive:
            self.send("destroy_device", last_id=self.instance.last_id)
        self.alive = False


class Object:
    def __init__(self, device: Device, verb: str, **arguments: Argument):
        self.device = device
        self.id = device.create(verb, **arguments)

    def describe(self) -> dict[str, int]:
        return parse_numbers(self.device.ask("describe", id=self.id))

    @property
    def handle(self) -> int:
        return self.describe()["handle"]

    def rename(self, name: str) -> None:
        self.device.send("name", id=self.id, name=name)

    def destroy(self) -> None:
        self.device.release(self.id)
