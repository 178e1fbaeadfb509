# SPDX-License-Identifier: MIT
"""Stands in for a dEQP binary and the driver in it.

It has dEQP's options, output, log and exit status, and like dEQP runs cases in its own order and
ignores unknown names.  The file "cases" in the working directory has the cases.  A case is called
PACKAGE.ID.OFF.ON, where OFF and ON say what it does with the feature off and on: see act().
"""

import os
import sys
import time

OPTIONS = {"runmode", "caselist-file", "log-filename", "log-images", "shadercache-filename"}
OPTIONS |= {"surface-width"}

options = {}
for argument in sys.argv[1:]:
    key, _, value = argument.removeprefix("--deqp-").partition("=")
    if key not in OPTIONS or key in options:
        sys.exit(f"Unrecognized command line option '{argument}'")
    options[key] = value

sys.stdout.reconfigure(line_buffering=True)
is_on = os.environ.get("MESA_GPU_AV", "0") != "0"
qpa = os.open(options.get("log-filename", "TestResults.qpa"), os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
log = os.open(os.environ["MESA_GPU_AV_LOG"], os.O_WRONLY | os.O_APPEND) if is_on else None
state = set()
at_exit = []


def lines(path):
    with open(path) as file:
        return file.read().split()


def record(kind, fields):
    os.write(log, f'{{"v":1,"type":"{kind}",{fields}}}\n'.encode())


def error(shader):
    message = '"message":"load at <4> \\u001b[31m"'
    record("error", f'"check":"buffer-bounds",{message},"stage":"compute","shader":"{shader}"')


def act(name, action):
    """Return the case's status, if it lives to have one."""
    entry = f"{'on' if is_on else 'off'}:{name}"
    with open("ran", "a") as file:
        print(entry, file=file)

    if action == "segv":
        os.kill(os.getpid(), 11)
    elif action == "die":
        sys.exit("FATAL ERROR: out of luck")
    elif action == "hang" or (action == "wait" and not os.path.exists("go")):
        with open("hanging", "w") as file:
            print(os.getpid(), file=file)
        time.sleep(100)
    elif action == "slow":
        time.sleep(0.4)
    elif action == "once":
        return "Fail" if lines("ran").count(entry) == 1 else "Pass"
    elif action == "varies":
        return "Fail" if lines("ran").count(entry) % 2 else "DeviceLost"
    elif action == "trips":
        return "Fail" if "damages" in state else "Pass"
    elif action == "rebuilds":
        with open("../driver.so", "a") as file:
            file.write("more")
    elif action == "error" or (action == "erroraftersetup" and "setup" in state):
        error("a1")
        error("a1")
    elif action == "lateerror":  # it never waits for its work
        at_exit.append(lambda: error("b2"))
    elif action == "exitcrash":
        at_exit.append(os.abort)
    elif action == "skips" and action not in state:  # a driver names a shader once
        record("warning", '"message":"compute shader c3 is not instrumented: no free slot"')
    state.add(action)
    return action if action[0].isupper() else "Pass"


cases = lines("cases")
if "caselist-file" in options:
    wanted = lines(options["caselist-file"])
    if len(set(wanted)) < len(wanted) or not all(
        letter.isalnum() or letter in "._-" for name in wanted for letter in name
    ):
        sys.exit("FATAL ERROR: Failed to initialize dEQP: bad case list")
    cases = [name for name in cases if name in wanted]

if options.get("runmode") == "stdout-caselist":
    for name in cases:
        print(f"GROUP: {name.rpartition('.')[0]}\nTEST: {name}")
    sys.exit(0)

print("Writing test log into TestResults.qpa\ndEQP Core unknown (0xcafebabe) starting..")
if os.path.exists(f"no-device-{'on' if is_on else 'off'}"):
    sys.exit("FATAL ERROR: Failed to initialize dEQP: VK_ERROR_INCOMPATIBLE_DRIVER")
if is_on:
    record("start", '"api":"vulkan"')

statuses = []
for name in cases:
    print(f"\nTest case '{name}'..")
    os.write(qpa, f"\n#beginTestCaseResult {name}\n".encode())
    status = act(name, name.split(".")[3 if is_on else 2])
    os.write(qpa, f'<Result StatusCode="{status}"/>\n\n#endTestCaseResult\n'.encode())
    print(f"  {status} (a description\nof two lines)")
    statuses.append(status)
    if status in ("ResourceError", "DeviceLost"):
        break

for function in at_exit:
    function()
if is_on:
    record("summary", f'"shaders":{len(statuses) - statuses.count("NotSupported")}')
print(f"\nDONE!\n\nTest run totals:\n  Passed:        {statuses.count('Pass')}/{len(statuses)}")
sys.exit(0 if set(statuses) <= {"Pass", "NotSupported", "QualityWarning"} else 1)
