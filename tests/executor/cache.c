/* SPDX-License-Identifier: MIT */

/* The caches behave as badly as a card's may:
 *
 * 1. A line that has been read stays until it is invalidated, whatever the host writes meanwhile.
 * 2. A write stays in L2, unseen by the host, until its work has finished and L2 is written back.
 * 3. A read that could miss what other work of the GPU wrote is a hazard.
 *
 * All compute units share one scalar and one vector cache, each of which also stands for GL1.
 */

#include "cache.h"

#include <inttypes.h>

#include "util/list.h"

#define LINE  64
#define LINES (PAGE / LINE)
/* With more, everything is evicted, so that the model's memory is bounded. */
#define MOST_PAGES 16384

/* The first two are the paths of the same names. */
enum level { SCALAR = PATH_SCALAR, VECTOR = PATH_VECTOR, L2, LEVELS };

struct cached_page {
   struct list_head link, dirty_link;
   struct frame *frame;
   /* A bit for each line, which counts only in that generation of its cache. */
   uint64_t valid[LEVELS], generation[LEVELS];
   /* A bit for each byte of L2 that memory does not have. */
   uint64_t dirty[LINES];
   uint64_t dirty_lines;
   /* The number of the work that last wrote each word, or 0. */
   uint32_t writer[PAGE / 4];
   uint8_t data[LEVELS][PAGE];
};

struct accessor accessor;

static struct list_head pages = { &pages, &pages }, dirty_pages = { &dirty_pages, &dirty_pages };
static unsigned page_count;
static uint64_t generations[LEVELS];

void
cache_forget(struct frame *frame)
{
   struct cached_page *page = frame->cached;
   if (!page)
      return;

   if (page->dirty_lines)
      list_del(&page->dirty_link);
   list_del(&page->link);
   free(page);
   frame->cached = NULL;
   page_count--;
}

void
cache_lose(void)
{
   list_for_each_entry_safe(struct cached_page, page, &pages, link)
      cache_forget(page->frame);
}

static void
write_back_line(struct cached_page *page, unsigned line, const struct horizon *finished)
{
   for (unsigned i = 0; i < LINE; i += 4) {
      const unsigned at = line * LINE + i, bytes = BITS(page->dirty[line], i, 4);
      if (!bytes || (finished && !order_has_finished(order_find(page->writer[at / 4]), finished)))
         continue;

      if (bytes == 0xf) {
         memcpy(page->frame->host + at, page->data[L2] + at, 4);
      } else {
         u_foreach_bit(byte, bytes)
            page->frame->host[at + byte] = page->data[L2][at + byte];
      }
      page->dirty[line] &= ~(0xfull << i);
   }
   if (!page->dirty[line])
      page->dirty_lines &= ~BITFIELD64_BIT(line);
}

/* Without a horizon, it takes everything. */
static void
write_back(const struct horizon *finished)
{
   list_for_each_entry_safe(struct cached_page, page, &dirty_pages, dirty_link) {
      u_foreach_bit64(line, page->dirty_lines)
         write_back_line(page, line, finished);
      if (!page->dirty_lines)
         list_del(&page->dirty_link);
   }
}

void
cache_act(unsigned actions, const struct horizon *finished)
{
   if (actions & WRITE_BACK_L2)
      write_back(finished);
   generations[SCALAR] += !!(actions & INVALIDATE_SCALAR);
   generations[VECTOR] += !!(actions & INVALIDATE_VECTOR);
   generations[L2] += !!(actions & INVALIDATE_L2);
}

static struct cached_page *
page_of(struct frame *frame)
{
   if (likely(frame->cached))
      return frame->cached;

   if (page_count == MOST_PAGES) {
      write_back(NULL);
      cache_lose();
   }

   struct cached_page *page = reallocate(NULL, sizeof(*page));
   memset(page, 0, offsetof(struct cached_page, data));
   page->frame = frame;
   list_addtail(&page->link, &pages);
   page_count++;
   return frame->cached = page;
}

/* Marks a line as valid, and returns whether it has to be filled. */
static bool
misses(struct cached_page *page, enum level level, unsigned line)
{
   if (page->generation[level] != generations[level]) {
      page->generation[level] = generations[level];
      page->valid[level] = 0;
   }
   const bool valid = page->valid[level] >> line & 1;
   page->valid[level] |= BITFIELD64_BIT(line);
   return !valid;
}

static void
fill_l2(struct cached_page *page, unsigned line)
{
   if (!misses(page, L2, line))
      return;

   /* A word that differs is the host's now. */
   const uint8_t *memory = page->frame->host;
   for (unsigned at = line * LINE; at < (line + 1) * LINE; at += 4) {
      const unsigned dirty = BITS(page->dirty[line], at % LINE, 4);
      if (!dirty && page->writer[at / 4] && memcmp(page->data[L2] + at, memory + at, 4) != 0)
         page->writer[at / 4] = 0;

      if (!dirty) {
         memcpy(page->data[L2] + at, memory + at, 4);
      } else {
         u_foreach_bit(byte, ~dirty & 0xf)
            page->data[L2][at + byte] = memory[at + byte];
      }
   }
}

static const char *
name_reader(enum path path)
{
   return path == PATH_SCALAR   ? "a scalar load"
          : path == PATH_VECTOR ? "a vector load"
                                : "the command processor";
}

static void
check_finished(enum path path, const struct work *writer, uint64_t address)
{
   static const char *const names[UNITS] = { "a packet", "a compute or task shader",
                                             "a shader before the rasterizer",
                                             "a draw's fragments" };

   /* A launch orders its own vector accesses, but its stores never reach the scalar cache. */
   if (gpu.races || order_has_finished(writer, accessor.finished) ||
       (writer->launch == accessor.launch && path != PATH_SCALAR))
      return;

   hazard("%s reads %#" PRIx64 " too early: %s wrote it, and nothing has waited for that",
          name_reader(path), address, names[writer->unit]);
}

static bool
passes_l2(enum path path)
{
   return path == PATH_CP_MEMORY || path == PATH_COHERENT_MEMORY;
}

/* Returns the copy of the page from which a read gets the word at this offset. */
static const uint8_t *
source_of(struct cached_page *page, enum path path, bool uncached, unsigned at, uint64_t address)
{
   const unsigned line = at / LINE;
   const uint32_t number = page->writer[at / 4];
   const struct work *writer = number ? order_find(number) : NULL;
   const bool checked = path != PATH_COHERENT && path != PATH_COHERENT_MEMORY;
   if (writer && checked)
      check_finished(path, writer, address);

   if (uncached || passes_l2(path)) {
      if (checked && !gpu.races && BITS(page->dirty[line], at % LINE, 4))
         hazard("%s reads %#" PRIx64 " from memory, but L2 has not been written back",
                name_reader(path), address);
      return page->frame->host;
   }

   if (path != PATH_SCALAR && path != PATH_VECTOR) {
      fill_l2(page, line);
      return page->data[L2];
   }

   const enum level level = (enum level)path;
   if (misses(page, level, line)) {
      fill_l2(page, line);
      memcpy(page->data[level] + line * LINE, page->data[L2] + line * LINE, LINE);
   }
   if (!number || memcmp(page->data[level] + at, page->data[L2] + at, 4) == 0)
      return page->data[level];

   if (!gpu.races && (!writer || writer->launch != accessor.launch))
      hazard("%s reads %#" PRIx64 " stale: its cache has not been invalidated since the write",
             name_reader(path), address);
   return page->data[L2];
}

void
mem_read(enum path path, uint64_t address, void *data, size_t size)
{
   for (uint8_t *to = data; size;) {
      bool uncached;
      struct frame *frame = vm_translate(address, false, &uncached);
      struct cached_page *page = frame ? page_of(frame) : NULL;
      do {
         const unsigned at = address % PAGE, part = MIN2(size, 4 - at % 4);
         const uint8_t *from = page ? source_of(page, path, uncached, at & ~3, address) + at : NULL;
         if (from && part == 4)
            memcpy(to, from, 4);
         else if (from)
            memcpy(to, from, part);
         else
            memset(to, 0, part);
         address += part, to += part, size -= part;
      } while (size && address % PAGE);
   }
}

static void
write_line(struct cached_page *page, bool to_memory, unsigned at, const uint8_t *data,
           unsigned size)
{
   const unsigned line = at / LINE;
   const uint64_t bytes = BITFIELD64_MASK(size) << at % LINE;

   fill_l2(page, line);
   memcpy(page->data[L2] + at, data, size);
   for (unsigned word = at / 4; word <= (at + size - 1) / 4; word++)
      page->writer[word] = accessor.work;

   if (to_memory) {
      /* L2 is given the bytes too, and reads the rest of the line again when it is next asked. */
      memcpy(page->frame->host + at, data, size);
      page->valid[L2] &= ~BITFIELD64_BIT(line);
      page->dirty[line] &= ~bytes;
      return;
   }

   if (!page->dirty_lines)
      list_addtail(&page->dirty_link, &dirty_pages);
   page->dirty_lines |= BITFIELD64_BIT(line);
   page->dirty[line] |= bytes;
}

void
mem_write(enum path path, uint64_t address, const void *data, size_t size)
{
   for (const uint8_t *from = data; size;) {
      const unsigned part = MIN2(size, LINE - address % LINE);
      bool uncached;
      struct frame *frame = vm_translate(address, true, &uncached);
      if (frame)
         write_line(page_of(frame), uncached || passes_l2(path), address % PAGE, from, part);
      address += part, from += part, size -= part;
   }
}

const struct work *
mem_writer(uint64_t address)
{
   bool uncached;
   const struct frame *frame = vm_translate(address, false, &uncached);
   return frame && frame->cached ? order_find(frame->cached->writer[address % PAGE / 4]) : NULL;
}
