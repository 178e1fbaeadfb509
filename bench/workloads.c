/* SPDX-License-Identifier: MIT */

#include "bench.h"

#define WORKGROUP 64

static void
push(struct bench *b)
{
   vkCmdPushConstants(b->commands, b->layout, VK_SHADER_STAGE_ALL, 0, sizeof(b->push), &b->push);
}

static void
bind_set(struct bench *b, VkPipelineBindPoint point, unsigned which)
{
   vkCmdBindDescriptorSets(b->commands, point, b->layout, 0, 1, &b->sets[which], 0, NULL);
}

static void
dispatch(struct bench *b, uint32_t invocations)
{
   vkCmdBindPipeline(b->commands, VK_PIPELINE_BIND_POINT_COMPUTE, b->pipeline);
   bind_set(b, VK_PIPELINE_BIND_POINT_COMPUTE, 0);
   push(b);
   vkCmdDispatch(b->commands, invocations / WORKGROUP, 1, 1);
}

static void
record_kernel(struct bench *b)
{
   dispatch(b, WORDS / 4);
}

static void
prepare_filter(struct bench *b)
{
   b->pipeline = create_compute_pipeline(b, "filter.comp", 0);
   b->push.count = 128;
}

static void
prepare_lookup(struct bench *b)
{
   b->pipeline = create_compute_pipeline(b, "lookup.comp", 0);
   b->push.count = 16;
   b->push.mask = 0x7fff;
}

/* As in shaders/tree.comp. */
struct node {
   VkDeviceAddress children[2];
   uint32_t key, padding[3];
};

#define LEVELS       14
#define TREE_BUFFERS 2048
#define TREE_NODES   (1u << LEVELS)

static void
prepare_tree(struct bench *b)
{
   static struct buffer buffers[TREE_BUFFERS];
   create_buffers(b, buffers, TREE_BUFFERS, TREE_NODES / TREE_BUFFERS * sizeof(struct node));

   /* Node n has the children 2n and 2n + 1. */
   for (uint32_t n = 1; n < TREE_NODES; n++) {
      struct node *node = (struct node *)buffers[n % TREE_BUFFERS].map + n / TREE_BUFFERS;
      *node = (struct node){ .key = (1u << 30) + next_random() / 2 };

      for (uint32_t child = 2 * n; child < 2 * n + 2 && child < TREE_NODES; child++)
         node->children[child % 2] =
            buffers[child % TREE_BUFFERS].address + child / TREE_BUFFERS * sizeof(*node);
   }

   b->pipeline = create_compute_pipeline(b, "tree.comp", 0);
   b->push.words = buffers[1].address;
   b->push.count = LEVELS - 1;
}

static void
begin_drawing(struct bench *b, VkAttachmentLoadOp load)
{
   const VkRenderingAttachmentInfo color = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = b->target_view,
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
      .loadOp = load,
   };
   const VkRenderingInfo info = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea.extent = { TARGET_SIDE, TARGET_SIDE },
      .layerCount = 1,
      .colorAttachmentCount = 1,
      .pColorAttachments = &color,
   };
   vkCmdBeginRendering(b->commands, &info);
   vkCmdBindPipeline(b->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, b->pipeline);
}

static void
copy_target(struct bench *b)
{
   const VkBufferImageCopy all = {
      .imageSubresource = { .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1 },
      .imageExtent = { TARGET_SIDE, TARGET_SIDE, 1 },
   };
   barrier(b);
   vkCmdCopyImageToBuffer(b->commands, b->target, VK_IMAGE_LAYOUT_GENERAL, b->output.handle, 1,
                          &all);
}

#define MANY_TEXTURES 16384

static void
prepare_textures(struct bench *b)
{
   b->pipeline = create_graphics_pipeline(b, "sprite.vert", "textured.frag");
   b->push.count = 32;
   b->push.mask = MANY_TEXTURES - 1;
}

static void
record_textures(struct bench *b)
{
   begin_drawing(b, VK_ATTACHMENT_LOAD_OP_CLEAR);
   bind_set(b, VK_PIPELINE_BIND_POINT_GRAPHICS, 0);
   push(b);
   vkCmdDraw(b->commands, 3, 1024, 0, 0);
   vkCmdEndRendering(b->commands);
   copy_target(b);
}

static void
prepare_draws(struct bench *b)
{
   b->pipeline = create_graphics_pipeline(b, "sprite.vert", "flat.frag");
   b->push.count = 4;
}

#define SUBMISSIONS 10
#define DRAWS_EACH  2000

static void
record_draws(struct bench *b)
{
   for (uint32_t i = 0; i < SUBMISSIONS; i++) {
      begin_drawing(b, i ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR);
      for (uint32_t draw = 0; draw < DRAWS_EACH; draw++) {
         if (draw % 8 == 0)
            bind_set(b, VK_PIPELINE_BIND_POINT_GRAPHICS, draw / 8 % 2);
         b->push.item = i * DRAWS_EACH + draw;
         push(b);
         vkCmdDraw(b->commands, 3, 1, 0, 0);
      }
      vkCmdEndRendering(b->commands);
      run_commands(b);
      begin_commands(b);
   }
   copy_target(b);
}

#define FEW_TEXTURES 4

static void
prepare_compile(struct bench *b)
{
   b->push.words = b->input.address;
   b->push.mask = 0xffff;
   b->push.count = FEW_TEXTURES - 1;
}

/* With a dispatch, since lavapipe makes machine code only then. */
static void
compile(struct bench *b, const char *shader)
{
   vkDestroyPipeline(b->device, b->pipeline, NULL);
   b->pipeline = create_compute_pipeline(b, shader, b->pass);
   dispatch(b, WORKGROUP);
}

static void
record_compile_100(struct bench *b)
{
   compile(b, "long-100.comp");
}

/* The first pass is not timed, and only pays what a process pays once. */
static void
record_compile_1000(struct bench *b)
{
   compile(b, b->pass ? "long-1000.comp" : "long-100.comp");
}

const struct workload workloads[] = {
   { "filter", FEW_TEXTURES, prepare_filter, record_kernel },
   { "lookup", FEW_TEXTURES, prepare_lookup, record_kernel },
   { "tree", FEW_TEXTURES, prepare_tree, record_kernel },
   { "textures", MANY_TEXTURES, prepare_textures, record_textures },
   { "draws", FEW_TEXTURES, prepare_draws, record_draws },
   { "compile-100", FEW_TEXTURES, prepare_compile, record_compile_100 },
   { "compile-1000", FEW_TEXTURES, prepare_compile, record_compile_1000 },
   { NULL },
};
