/* SPDX-License-Identifier: MIT */

/* The messages of memory-race and uninit-memory. */

#include <inttypes.h>

#include "gpu_av/abi/gpu_av_contents.h"
#include "util/ralloc.h"
#include "gpu_av_explain.h"

static const char *
describe_place(struct gpu_av_decoder *decoder, void *mem_ctx, const struct gpu_av_site *site,
               const uint32_t *values, struct gpu_av_finding *finding)
{
   if (site->facts.rule == GPU_AV_RULE_IMAGE_RACE)
      return ralloc_asprintf(mem_ctx, "texel (%u, %u)", values[0] & 0xffff, values[0] >> 16);
   if (site->facts.rule == GPU_AV_RULE_UNWRITTEN_IMAGE)
      return ralloc_asprintf(mem_ctx, "level %u, layer %u", values[0] & 0xffff, values[0] >> 16);

   if (site->facts.set != GPU_AV_UNKNOWN_SET) {
      finding->offset = gpu_av_number(values[0]);
      return ralloc_asprintf(mem_ctx, "offset %u", values[0]);
   }

   const uint64_t address = (uint64_t)values[1] << 32 | values[0];
   uint64_t start;
   finding->address = gpu_av_number((int64_t)address);
   if (decoder->nearest_buffer(decoder, mem_ctx, address, &finding->resource, &start))
      finding->offset = gpu_av_number((int64_t)(address - start));
   return ralloc_asprintf(mem_ctx, "0x%" PRIx64, address);
}

static const char *
describe_loss(void *mem_ctx, uint32_t word)
{
   const enum gpu_av_loss loss = word >> GPU_AV_LAYER_LEVELS & 3;
   const uint32_t command = word >> GPU_AV_LAYER_COMMAND_SHIFT;
   if (loss == GPU_AV_NEVER_WRITTEN)
      return "uses texels that nothing has written since the image was created";

   return ralloc_asprintf(
      mem_ctx, "uses texels that %s has discarded, %s command #%u of its command buffer",
      loss == GPU_AV_LOST_IN_TRANSITION ? "a transition from VK_IMAGE_LAYOUT_UNDEFINED"
                                        : "a render pass with VK_ATTACHMENT_STORE_OP_DONT_CARE",
      command < GPU_AV_LAYER_MAX_COMMAND ? "just before" : "not before", command);
}

static const char *
describe_race(struct gpu_av_decoder *decoder, void *mem_ctx, const struct gpu_av_site *site,
              const struct gpu_av_fault *fault, struct gpu_av_finding *finding)
{
   const uint32_t command = fault->values[2] >> GPU_AV_TAG_SITE_BITS;
   struct gpu_av_command_info info = { 0 };
   const struct gpu_av_site *other =
      decoder->tagged_site
         ? decoder->tagged_site(decoder, mem_ctx, command,
                                fault->values[2] & BITFIELD_MASK(GPU_AV_TAG_SITE_BITS), &info)
         : NULL;
   if (!other)
      return "races with an access that is not known";

   finding->other_access = other->facts.access;
   finding->other = (struct gpu_av_origin){ .shader = info.table->shader,
                                            .name = info.shader_name,
                                            .spirv_offset = other->facts.spirv_offset };
   const char *access = gpu_av_access_name(other->facts.access);
   if (command == fault->stamp.command)
      return ralloc_asprintf(mem_ctx, "races with another invocation's %s", access);

   finding->other_command = info.command;
   const char *needed = other->facts.access == GPU_AV_ACCESS_LOAD ? "an execution dependency"
                        : site->facts.rule == GPU_AV_RULE_IMAGE_RACE
                           ? "a global or image memory barrier"
                           : "a global or buffer memory barrier";
   return ralloc_asprintf(mem_ctx, "races with the %s of %s: %s is missing between the two", access,
                          info.command.name, needed);
}

void
gpu_av_explain_contents(struct gpu_av_decoder *decoder, void *mem_ctx,
                        const struct gpu_av_site *site, const struct gpu_av_fault *fault,
                        struct gpu_av_finding *finding)
{
   const char *place = describe_place(decoder, mem_ctx, site, fault->values, finding);
   const char *problem = site->facts.rule == GPU_AV_RULE_UNWRITTEN_BUFFER
                            ? "uses bytes that nothing has written since the buffer was bound"
                         : site->facts.rule == GPU_AV_RULE_UNWRITTEN_IMAGE
                            ? describe_loss(mem_ctx, fault->values[2])
                            : describe_race(decoder, mem_ctx, site, fault, finding);
   if (place && problem && site->facts.access) {
      finding->message =
         ralloc_asprintf(mem_ctx, "%s at %s%s%s %s", gpu_av_access_name(site->facts.access), place,
                         site->text ? " of " : "", site->text ? site->text : "", problem);
   }
}
