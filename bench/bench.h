/* SPDX-License-Identifier: MIT */

#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define TRY(call)         check_result(call, #call)

#define TARGET_SIDE 512
/** Of the input, which is random, and of the output. */
#define WORDS (TARGET_SIDE * TARGET_SIDE)

/** As in shaders/common.glsl. */
struct push {
   VkDeviceAddress words;
   uint32_t mask, count, item;
};

struct buffer {
   VkBuffer handle;
   VkDeviceAddress address;
   void *map;
};

struct bench {
   VkInstance instance;
   VkDebugUtilsMessengerEXT messenger;
   VkPhysicalDevice physical;
   VkDevice device;
   VkQueue queue;
   VkCommandBuffer commands;
   /** How many errors a validator has reported. */
   _Atomic unsigned errors;

   struct buffer input, output;
   VkPipelineLayout layout;
   /** They have the same contents, and are there to be switched between. */
   VkDescriptorSet sets[2];
   VkImage target;
   VkImageView target_view;
   VkPipeline pipeline;
   struct push push;
   uint32_t pass;
};

struct workload {
   const char *name;
   uint32_t textures;
   void (*prepare)(struct bench *b);
   /** What is timed, together with the submission. */
   void (*record)(struct bench *b);
};

/** Ends with one that has no name. */
extern const struct workload workloads[];

_Noreturn void fail(const char *what, const char *why);
void check_result(VkResult result, const char *call);
uint32_t next_random(void);

/** Also makes the input, the output, the target and the sets.  A fault binds too little of the
 * input. */
void open_device(struct bench *b, uint32_t textures, bool fault);

void begin_commands(struct bench *b);
void run_commands(struct bench *b);
void barrier(struct bench *b);

/** Several buffers of one size, in one allocation. */
void create_buffers(struct bench *b, struct buffer *buffers, uint32_t count, VkDeviceSize size);

/** Shaders are files of SPIR-V in the current directory. */
VkPipeline create_compute_pipeline(struct bench *b, const char *shader, uint32_t seed);
VkPipeline create_graphics_pipeline(struct bench *b, const char *vertex, const char *fragment);

#endif
