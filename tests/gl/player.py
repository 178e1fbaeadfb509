#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Makes an EGL, Xlib, GLX or OpenGL call for each line of its input, and answers with a line."""

import ctypes
import json
import re
import sys
import time
from pathlib import Path
from urllib.parse import unquote

_EGL = ctypes.CDLL("libEGL.so.1")
_EGL.eglGetProcAddress.restype = ctypes.c_void_p
_HEADERS = ("GL/gl.h", "GL/glext.h", "EGL/egl.h", "EGL/eglext.h")
_TEXT = "".join(Path("/usr/include", name).read_text() for name in _HEADERS)
_ENUMS = dict(re.findall(r"#define (E?GL_\w+)\s+(0x\w+|\d+)$", _TEXT, re.MULTILINE))

_messages = []


@ctypes.CFUNCTYPE(None, *[ctypes.c_uint] * 5, ctypes.c_char_p, ctypes.c_void_p)
def _callback(source, kind, number, severity, length, text, data):
    _messages.append([kind, severity, text.decode()])


def _number(value):
    return int(_ENUMS[value], 0) if isinstance(value, str) else value


def _convert(value):
    match value:
        case {"out": size}:
            return ctypes.create_string_buffer(size)
        case {"bytes": data}:
            return bytes.fromhex(data)
        case {"strings": [text]}:
            return (ctypes.c_char_p * 1)(text.encode())
        case {"callback": _}:
            return _callback
        case list():
            return (ctypes.c_int * len(value))(*map(_number, value))
        case float():
            return ctypes.c_float(value)
    return ctypes.c_int64(_number(value))


def _function(name):
    prototype = ctypes.CFUNCTYPE(ctypes.c_uint64)
    if name.startswith(("X", "glX")):
        return prototype((name, ctypes.CDLL("libGLX.so.0")))
    return prototype(_EGL.eglGetProcAddress(name.encode()))


def _seconds(count, calls):
    """Repeat the calls, and return the wall time and the CPU time until they have finished."""
    ready = [(_function(name), [_convert(item) for item in rest]) for name, *rest in calls]
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(count):
        for function, arguments in ready:
            function(*arguments)
    _function("glFinish")()
    return [time.perf_counter() - wall, time.process_time() - cpu]


def _call(name, arguments):
    function = _function(name)
    converted = [_convert(argument) for argument in arguments]
    result = function(*converted)
    pairs = zip(arguments, converted, strict=True)
    return [result, *(out.raw.hex() for a, out in pairs if isinstance(a, dict) and "out" in a)]


for line in sys.stdin:
    verb, _, request = line.strip().partition(" arguments=")
    if verb == "sync":
        reply = []
    elif verb == "messages":
        reply = _messages
    elif verb == "enum":
        reply = _number(*json.loads(unquote(request)))
    elif verb == "seconds":
        reply = _seconds(*json.loads(unquote(request)))
    elif verb == "peek":
        reply = ctypes.string_at(*json.loads(unquote(request))).hex()
    else:
        reply = _call(verb, json.loads(unquote(request)))
    print(json.dumps(reply), flush=True)

# A driver's thread may still call the callback, so the interpreter must outlive it.
ctypes.CDLL(None).exit(0)
