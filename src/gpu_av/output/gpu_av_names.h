/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_NAMES_H
#define GPU_AV_NAMES_H

/* What to call the shaders, pipelines and passes that the application has not named.
 * Each function that takes a ralloc context returns NULL without memory.
 */

#include "gpu_av/shader/gpu_av_finding.h"
#include "util/format/u_formats.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gpu_av_json;
struct gpu_av_timer;

/** Its debug name, or its file's, or the labels that it first ran under, or NULL. */
const char *gpu_av_shader_best_name(struct gpu_av_shader *shader);

/** Adds the fields for a shader that has only labels for a name. */
void gpu_av_add_name_by_labels(struct gpu_av_json *json, struct gpu_av_shader *shader);

/** Offers the shader the names of a command's pipeline and labels. */
void gpu_av_shader_ran_in(struct gpu_av_shader *shader, const struct gpu_av_command *command);

/** Whether it has yet to be offered labels.  This takes no lock. */
bool gpu_av_shader_wants_labels(const struct gpu_av_shader *shader);

/** Such as "scene > shadows".  There must be a label. */
char *gpu_av_label_path(void *mem_ctx, const char *const *labels, uint32_t count);

/** The pipeline's debug name, or else its shaders', such as "sky.vert + sky.frag". */
char *gpu_av_pipeline_name(void *mem_ctx, const struct gpu_av_command *command,
                           const struct gpu_av_timer *timers, uint32_t count);

#define GPU_AV_PASS_NAME_SIZE 96

/** Writes a name such as "1280x720 b8g8r8a8_unorm", and returns it.  The format may be NONE. */
const char *gpu_av_pass_name(char name[GPU_AV_PASS_NAME_SIZE], uint32_t width, uint32_t height,
                             enum pipe_format format);

#ifdef __cplusplus
}
#endif

#endif
