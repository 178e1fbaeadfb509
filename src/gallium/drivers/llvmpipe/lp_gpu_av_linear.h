/* SPDX-License-Identifier: MIT */

#ifndef LP_GPU_AV_LINEAR_H
#define LP_GPU_AV_LINEAR_H

/* The linear rasterizer takes only very simple shaders, and rounds differently.  A timer
 * must not keep a shader from it, so it gets the shader without one, and is timed as a whole.
 */

struct lp_fragment_shader;
struct lp_fragment_shader_variant;

/** Comes after llvmpipe_fs_analyse_nir().  Sets plain_nir and the kind, if the shader qualifies. */
void lp_gpu_av_keep_linear(struct lp_fragment_shader *shader);

/** Wraps jit_linear. */
void lp_gpu_av_time_linear(struct lp_fragment_shader_variant *variant);

#endif
