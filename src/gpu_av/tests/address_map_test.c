/* SPDX-License-Identifier: MIT */

#include "gpu_av/abi/gpu_av_layout.h"
#include "gpu_av/results/gpu_av_address_map.h"

#include "unit.h"

#define PAGE UINT64_C(4096)
#define MIB  (UINT64_C(1) << 20)
#define GIB  (UINT64_C(1) << 30)
#define TIB  (UINT64_C(1) << 40)
#define LOW  UINT64_C(0x7f1200000000)
#define HIGH UINT64_C(0xffff800100000000)
#define ROOM GPU_AV_ADDRESS_ROOM

/* The device's addresses are unlike the host's, and lie on both sides of the first block. */
#define DEVICE_BASE (8 * TIB)

static struct gpu_av_memory blocks[128];
static unsigned block_count, live_blocks, block_limit = ARRAY_SIZE(blocks);
static uint64_t block_spacing = 4 * GIB;

static bool
device_alloc(struct gpu_av_allocator *allocator, uint64_t size, struct gpu_av_memory *memory)
{
   if (block_count >= block_limit)
      return false;

   const uint64_t distance = block_count * block_spacing;
   *memory = (struct gpu_av_memory){
      .map = memset(malloc(size), 0xa5, size),
      .address = block_count % 2 ? DEVICE_BASE - distance : DEVICE_BASE + distance,
      .size = size,
      .owner = &blocks[block_count],
   };
   blocks[block_count++] = *memory;
   live_blocks++;
   return true;
}

static void
device_free(struct gpu_av_allocator *allocator, struct gpu_av_memory *memory)
{
   if (!memory->map)
      return;

   free(memory->map);
   *(struct gpu_av_memory *)memory->owner = (struct gpu_av_memory){ 0 };
   memory->map = NULL;
   live_blocks--;
}

static struct gpu_av_allocator allocator = { device_alloc, device_free };

static const void *
device_pointer(uint64_t address, unsigned size)
{
   for (unsigned i = 0; i < block_count; i++) {
      if (address >= blocks[i].address && address + size <= blocks[i].address + blocks[i].size)
         return (const char *)blocks[i].map + (address - blocks[i].address);
   }
   FAIL("a load from %#" PRIx64 " is outside the table", address);
}

static struct gpu_av_address_map *map;
static unsigned added, released;
static void *last_released;

static void
release(void *data)
{
   released++;
   last_released = data;
}

static void
create(void)
{
   block_count = added = released = 0;
   map = gpu_av_address_map_create(&allocator, release);
   CHECK(map);
}

static void
destroy(void)
{
   gpu_av_address_map_destroy(map);
   CHECK_EQ(released, added);
   CHECK_EQ(live_blocks, 0);
}

static struct gpu_av_address_range *
add_named(uint64_t start, uint64_t size, const char *name)
{
   struct gpu_av_address_range *range = gpu_av_address_map_add(map, start, size, (void *)name);
   CHECK(range);
   added++;
   return range;
}

static struct gpu_av_address_range *
add(uint64_t start, uint64_t size)
{
   return add_named(start, size, "unnamed");
}

/* A shader's three loads */

static int32_t
load_root(uint64_t address)
{
   const uint64_t root = MIN2((address + (UINT64_C(1) << 47)) >> 30, GPU_AV_ADDRESS_ROOTS);
   return *(const int32_t *)device_pointer(
      gpu_av_address_map_base(map) + GPU_AV_ADDRESS_ROOT_OFFSET + root * 4, 4);
}

static int32_t
load_middle(int32_t a, uint64_t address)
{
   const uint64_t node = gpu_av_address_map_base(map) + (int64_t)a * GPU_AV_ADDRESS_NODE_UNIT;
   return *(const int32_t *)device_pointer(node + (address >> 12 & 0x3ffff) * 4, 4);
}

static unsigned
load_leaf(int32_t b, uint64_t address)
{
   const uint64_t node = gpu_av_address_map_base(map) + (int64_t)b * GPU_AV_ADDRESS_NODE_UNIT;
   return *(const uint16_t *)device_pointer(node + (address >> 4 & 0xff) * 2, 2);
}

static unsigned
room(uint64_t address)
{
   return load_leaf(load_middle(load_root(address), address), address);
}

static bool
passes(uint64_t address, unsigned size)
{
   return address % GPU_AV_ADDRESS_GRANULE + size <= room(address);
}

static void
check_open(void)
{
   for (unsigned i = 0; i < 1000; i++)
      CHECK_EQ(room(unit_random() >> i % 64), ROOM);
}

TEST(an_empty_table_passes_nothing)
{
   create();
   for (unsigned i = 0; i < 1000; i++)
      CHECK_EQ(room(unit_random() >> i % 64), 0);

   const uint8_t *zeros = device_pointer(gpu_av_address_map_base(map), GPU_AV_ADDRESS_ROOT_OFFSET);
   for (unsigned i = 0; i < GPU_AV_ADDRESS_SINK_OFFSET; i++)
      CHECK_EQ(zeros[i], 0);
   destroy();
}

TEST(ends_are_exact_to_the_byte)
{
   static const uint64_t starts[] = { LOW, LOW + PAGE - 16, HIGH - 32, HIGH + 64 };
   static const uint64_t sizes[] = {
      1, 15, 16, 17, ROOM, PAGE, PAGE + ROOM - 1, PAGE + ROOM, GIB + ROOM, 4 * GIB + 3, TIB
   };

   create();
   for (unsigned i = 0; i < ARRAY_SIZE(starts) * ARRAY_SIZE(sizes); i++) {
      const uint64_t size = sizes[i / ARRAY_SIZE(starts)];
      const uint64_t start = starts[i % ARRAY_SIZE(starts)] - (size == TIB && i % 4 < 2 ? TIB : 0),
                     end = start + size;
      struct gpu_av_address_range *range = add(start, size);

      CHECK(!passes(start - 1, 1) && passes(start, 1) && passes(start + size / 2, 1) &&
            !passes(end, 1));
      for (unsigned n = 1; n <= MIN2(size, ROOM - GPU_AV_ADDRESS_GRANULE); n++)
         CHECK(passes(end - n, n) && !passes(end - n, n + 1));
      CHECK(!passes(start ^ UINT64_C(1) << 48, 1) && !passes(start ^ UINT64_C(1) << 63, 1));

      gpu_av_address_map_remove(map, range);
      CHECK(!passes(start, 1) && !passes(start + size / 2, 1) && !passes(end - 1, 1));
   }

   /* The base, leaves and three middle nodes: an end just past a gigabyte takes two. */
   CHECK_EQ(block_count, 5);
   destroy();
}

TEST(no_access_spans_two_adjacent_ranges)
{
   create();
   add(LOW, PAGE);
   add(LOW + PAGE, 2 * PAGE);
   CHECK(passes(LOW + PAGE - 4, 4) && passes(LOW + PAGE, 4) && !passes(LOW + PAGE - 4, 8));
   destroy();
}

struct model_range {
   uint64_t start, size;
   struct gpu_av_address_range *range;
};

static struct model_range model[24];

static unsigned
room_in(const struct model_range *range, uint64_t address)
{
   const uint64_t granule = address & ~UINT64_C(15), end = range->start + range->size;
   return range->range && range->size && granule >= (range->start & ~UINT64_C(15)) && granule < end
             ? MIN2(end - granule, ROOM)
             : 0;
}

static void
check_room(uint64_t address)
{
   unsigned expected = 0;
   for (unsigned i = 0; i < ARRAY_SIZE(model); i++)
      expected = MAX2(expected, room_in(&model[i], address));

   if (room(address) != expected)
      FAIL("the room at %#" PRIx64 " is %u, expected %u", address, room(address), expected);
}

/* Near the boundary of a page or a gigabyte, where the table's cases meet. */
static uint64_t
random_offset(bool large)
{
   const uint64_t coarse =
      (large ? unit_random() % 4 * GIB : 0) + unit_random() % 6 * PAGE - 3 * PAGE;
   const uint64_t fine[] = { 0, ROOM, ROOM - 16, unit_random() % PAGE, unit_random() % 256 * 16 };
   return coarse + fine[unit_random() % ARRAY_SIZE(fine)];
}

/* Adds or removes one of the model's first count ranges. */
static void
change_model(uint64_t origin, bool large, unsigned count)
{
   struct model_range *changed = &model[unit_random() % count];

   if (changed->range) {
      gpu_av_address_map_remove(map, changed->range);
      changed->range = NULL;
      return;
   }

   const uint64_t a = origin + random_offset(large);
   const uint64_t b = unit_random() % 3 ? origin + random_offset(large) : a + unit_random() % 200;
   changed->start = MIN2(a, b);
   changed->size = MAX2(a, b) - changed->start;
   changed->range = add(changed->start, changed->size);
}

static void
compare_with_model(uint64_t origin, bool large, unsigned steps)
{
   create();
   for (unsigned step = 0; step < steps; step++) {
      /* A few ranges leave gaps and many nest, so phases of both take turns. */
      const unsigned count = 2 + step / 100 % 3 * 11;
      for (unsigned i = count; i < ARRAY_SIZE(model); i++) {
         if (model[i].range)
            gpu_av_address_map_remove(map, model[i].range);
         model[i].range = NULL;
      }
      change_model(origin, large, count);

      for (unsigned gigabyte = 0; gigabyte < (large ? 4 : 1); gigabyte++) {
         for (uint64_t offset = 0; offset < 8 * PAGE; offset += GPU_AV_ADDRESS_GRANULE)
            check_room(origin + gigabyte * GIB - 4 * PAGE + offset);
         check_room(origin + gigabyte * GIB + unit_random() % GIB);
      }
   }
   destroy();
}

TEST(small_ranges_match_the_model)
{
   compare_with_model(LOW, false, 3000);
}

TEST(large_ranges_match_the_model)
{
   compare_with_model(HIGH, true, 900);
}

TEST(a_paused_shader_still_finds_a_range_that_stayed)
{
   const struct model_range *stays = &model[ARRAY_SIZE(model) - 1];

   create();
   for (unsigned step = 0; step < 4000; step++) {
      const bool large = step % 16 == 0;
      const uint64_t start = LOW + random_offset(large), stray = LOW + random_offset(large);
      model[ARRAY_SIZE(model) - 1] = (struct model_range){ start, 100, add(start, 100) };

      const int32_t a = load_root(start), stray_a = load_root(stray);
      change_model(LOW, large, 3);
      const int32_t b = load_middle(a, start), stray_b = load_middle(stray_a, stray);
      change_model(LOW, large, 3);
      change_model(LOW, large, 3);

      CHECK(load_leaf(b, start) >= room_in(stays, start));
      CHECK(load_leaf(stray_b, stray) <= ROOM);
      gpu_av_address_map_remove(map, stays->range);
   }
   destroy();
}

/* Work that grew with the number of ranges would run into the time limit. */
TEST(many_ranges_in_one_allocation)
{
   static struct gpu_av_address_range *pieces[100000];

   create();
   struct gpu_av_address_range *arena = add(LOW, ARRAY_SIZE(pieces) * 64);
   for (unsigned i = 0; i < ARRAY_SIZE(pieces); i++)
      pieces[i] = add(LOW + i * 64, 16);
   gpu_av_address_map_remove(map, arena);

   for (unsigned i = 0; i < ARRAY_SIZE(pieces); i += 2)
      gpu_av_address_map_remove(map, pieces[i]);
   for (unsigned i = 0; i < ARRAY_SIZE(pieces) * 4; i++)
      CHECK_EQ(room(LOW + i * 16), i % 8 == 4 ? 16 : 0);
   destroy();
}

TEST(many_aliases_of_a_large_range)
{
   static struct gpu_av_address_range *aliases[100000];
   const uint64_t size = 900 * MIB;

   create();
   for (unsigned i = 0; i < ARRAY_SIZE(aliases); i++)
      aliases[i] = add(LOW, size + i / 2);

   for (unsigned i = ARRAY_SIZE(aliases); i--;) {
      CHECK(passes(LOW + size + i / 2 - 1, 1) && !passes(LOW + size + i / 2, 1));
      gpu_av_address_map_remove(map, aliases[i]);
   }
   CHECK_EQ(room(LOW), 0);
   destroy();
}

TEST(nodes_are_reused)
{
   create();
   for (unsigned i = 0; i < 50000; i++)
      gpu_av_address_map_remove(map, add(LOW - i * (GIB + PAGE), 100));
   CHECK_EQ(block_count, 3);
   destroy();
}

TEST(a_failed_allocation_opens_the_table)
{
   block_limit = 0;
   CHECK(!gpu_av_address_map_create(&allocator, release));

   for (block_limit = 1; block_limit <= 4; block_limit++) {
      create();
      struct gpu_av_address_range *last = NULL, *range;
      for (uint64_t start = LOW; (range = gpu_av_address_map_add(map, start, 16, NULL));
           start += PAGE) {
         last = range;
         added++;
      }
      CHECK_EQ(released, 0);
      check_open();

      if (last)
         gpu_av_address_map_remove(map, last);
      gpu_av_address_map_remove(map, add(HIGH, 16));
      CHECK_EQ(room(HIGH), ROOM);
      check_open();
      destroy();
   }
}

TEST(a_removal_without_memory_invents_no_fault)
{
   create();
   struct gpu_av_address_range *outer = add(LOW, 3 * GIB), *inner = add(LOW + GIB + 64, 16);

   block_limit = block_count;
   gpu_av_address_map_remove(map, outer);
   CHECK(passes(LOW + GIB + 64, 16) && !passes(LOW, 1));

   gpu_av_address_map_remove(map, inner);
   CHECK(!passes(LOW + GIB, 1) && !passes(LOW + GIB + 64, 1));
   destroy();
}

TEST(what_the_table_cannot_hold_opens_it)
{
   const uint64_t top = UINT64_C(1) << 47;
   const uint64_t bad[][2] = {
      { top, 16 }, { top - 16, 17 }, { -top - 16, 32 }, { LOW, UINT64_MAX }
   };

   for (unsigned i = 0; i < ARRAY_SIZE(bad); i++) {
      create();
      add(top - 16, 16);
      add(-top, 16);
      CHECK(passes(top - 1, 1) && !passes(top, 1) && passes(-top, 1) && !passes(-top - 1, 1));

      CHECK(!gpu_av_address_map_add(map, bad[i][0], bad[i][1], NULL));
      check_open();
      destroy();
   }

   block_spacing = 2 * TIB;
   create();
   CHECK(!gpu_av_address_map_add(map, LOW, 16, NULL));
   check_open();
   destroy();
}

static const char *
nearest(uint64_t address)
{
   static char text[128];
   struct gpu_av_nearest_range found;

   if (!gpu_av_address_map_nearest(map, address, &found))
      return NULL;
   snprintf(text, sizeof(text), "%s %" PRIu64 "+%" PRIu64 "%s", (const char *)found.data,
            found.start - HIGH, found.size, found.removed ? " removed" : "");
   return text;
}

TEST(the_nearest_range)
{
   create();
   CHECK_STR(nearest(HIGH), NULL);

   gpu_av_address_map_remove(map, add_named(HIGH + 1000, 200, "old"));
   gpu_av_address_map_remove(map, add_named(HIGH + 1000, 100, "newer"));
   CHECK_STR(nearest(HIGH + 1099), "newer 1000+100 removed");
   CHECK_STR(nearest(HIGH + 1100), "old 1000+200 removed");

   add_named(HIGH + 1000, 50, "outer");
   add_named(HIGH + 1016, 8, "inner");
   add_named(HIGH + 1401, 16, "next");
   add_named(HIGH + 1500, 16, "last");
   CHECK_STR(nearest(HIGH), "outer 1000+50");
   CHECK_STR(nearest(HIGH + 1020), "outer 1000+50");
   CHECK_STR(nearest(HIGH + 1049 + GPU_AV_ADDRESS_MAP_OVERRUN), "outer 1000+50");
   CHECK_STR(nearest(HIGH + 1050 + GPU_AV_ADDRESS_MAP_OVERRUN), "old 1000+200 removed");
   CHECK_STR(nearest(HIGH + 1299), "old 1000+200 removed");
   CHECK_STR(nearest(HIGH + 1300), "next 1401+16");
   CHECK_STR(nearest(HIGH + 1417), "next 1401+16");
   CHECK_STR(nearest(HIGH + 1499), "last 1500+16");
   CHECK_STR(nearest(0), "last 1500+16");
   destroy();
}

TEST(the_oldest_removed_range_is_forgotten)
{
   create();
   gpu_av_address_map_remove(map, add_named(HIGH, 16, "oldest"));
   for (unsigned i = 1; i < GPU_AV_ADDRESS_MAP_HISTORY; i++)
      gpu_av_address_map_remove(map, add(HIGH + 64, 16));
   CHECK_EQ(released, 0);
   CHECK_STR(nearest(HIGH), "oldest 0+16 removed");

   gpu_av_address_map_remove(map, add_named(HIGH + 64, 16, "newest"));
   CHECK_EQ(released, 1);
   CHECK_STR(last_released, "oldest");
   CHECK_STR(nearest(HIGH), "newest 64+16 removed");
   destroy();
}
