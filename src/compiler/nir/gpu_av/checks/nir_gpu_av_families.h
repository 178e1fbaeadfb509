/* SPDX-License-Identifier: MIT */

/* The families of checks, in the order in which they see an instruction.  Each is defined in
 * nir_gpu_av_NAME.c.  Define FAMILY() before including this.
 */

FAMILY(phis)
FAMILY(contents)
FAMILY(matrices)
FAMILY(workgroup)
FAMILY(repeats)
FAMILY(uninit)
FAMILY(races)
FAMILY(barriers)
FAMILY(loops)
FAMILY(heaps)
FAMILY(arrays)
FAMILY(choices)
FAMILY(buffers)
FAMILY(pointers)
FAMILY(images)
FAMILY(elements)
FAMILY(derivatives)
FAMILY(texels)
FAMILY(undefined)
FAMILY(shuffles)
FAMILY(locals)
FAMILY(nan)
FAMILY(contraction)
FAMILY(mesh)
FAMILY(rays)
FAMILY(vertices)
FAMILY(prints)
