# SPDX-License-Identifier: MIT
"""A local variable of over 1,024 vectors is left out of uninit-local, and that is said."""

from harness import Case, Shader

TABLE = """
layout(push_constant) uniform Push { uint put, get; };
layout(binding = 0) buffer Out { uint seen; };
void main() {
   uint table[%d];
   table[put] = 1;
   seen = table[get] + 1;
}
"""


def run(case: Case, length: int):
    gpu = case.start(words="1,uninit-local")
    gpu.use(Shader(f"table{length}.comp", TABLE % length), bindings=[gpu.buffer("seen", [0])])
    gpu.dispatch(push=[0, 1])
    gpu.submit()
    gpu.exit()
    return gpu


def test(case: Case) -> None:
    run(case, 1024).expect.warning(check="uninit-local", at="table[get]")

    gpu = run(case, 1025)
    gpu.expect.stderr("not checked: unset values in local variables")
    (summary,) = gpu.expect.records("summary")
    assert summary["unchecked"] == ["unset values in local variables of over 1,024 vectors"]
