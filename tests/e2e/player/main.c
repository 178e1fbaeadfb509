/* SPDX-License-Identifier: MIT */

/* Reads calls and runs them.  Lines between "thread" and "end" are set aside,
 * and "join" runs each such block on a thread of its own, all at once.
 */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "player.h"

#define MAX_THREADS 16

/* Tells the player's own failures from any status that a test asks for. */
#define FAILURE_STATUS 99

struct block {
   char *text;
   size_t size;
   pthread_t thread;
};

static FILE *replies;
_Thread_local bool is_player_thread;

void
fail(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   fputs("player: ", stderr);
   vfprintf(stderr, format, args);
   fputc('\n', stderr);
   va_end(args);
   _exit(FAILURE_STATUS);
}

void
check_result(VkResult result, const char *expression)
{
   if (result != VK_SUCCESS)
      fail("%s returned %d", expression, result);
}

void
reply(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   vfprintf(replies, format, args);
   va_end(args);
   if (strchr(format, '\n'))
      fflush(replies);
}

void
reply_hex(const void *data, size_t size)
{
   for (size_t i = 0; i < size; i++)
      reply("%02x", ((const uint8_t *)data)[i]);
}

void *
read_file(const char *path, size_t *size)
{
   FILE *file = fopen(path, "rb");
   if (!file || fseek(file, 0, SEEK_END))
      fail("cannot open %s", path);

   long length = ftell(file);
   void *data = length > 0 ? malloc(length) : NULL;
   if (!data || fseek(file, 0, SEEK_SET) || fread(data, length, 1, file) != 1)
      fail("cannot read %s", path);

   fclose(file);
   *size = length;
   return data;
}

const char *
arg_string(const struct call *c, const char *key)
{
   for (unsigned i = 0; i < c->arg_count; i++) {
      if (!strcmp(c->keys[i], key))
         return c->values[i];
   }
   return "";
}

bool
arg_is(const struct call *c, const char *key, const char *value)
{
   return !strcmp(arg_string(c, key), value);
}

uint64_t
arg(const struct call *c, const char *key)
{
   return strtoull(arg_string(c, key), NULL, 10);
}

struct list
arg_list(const struct call *c, const char *key)
{
   struct list list = { 0 };
   char *end;

   for (const char *next = arg_string(c, key); *next; next = end + (*end == ',')) {
      if (list.count == MAX_LIST)
         fail("%s: %s is too long", c->verb, key);
      list.at[list.count++] = strtoull(next, &end, 10);
   }
   return list;
}

static uint8_t
hex_byte(const char *digits)
{
   return strtoul((char[]){ digits[0], digits[1], 0 }, NULL, 16);
}

size_t
arg_bytes(const struct call *c, const char *key, void *data, size_t room)
{
   const char *digits = arg_string(c, key);
   size_t size = strlen(digits) / 2;
   if (size > room)
      fail("%s: %s is too long", c->verb, key);

   for (size_t i = 0; i < size; i++)
      ((uint8_t *)data)[i] = hex_byte(digits + 2 * i);
   return size;
}

static char *
percent_decode(char *text)
{
   char *out = text;
   for (const char *in = text; *in;) {
      const bool escaped = *in == '%';
      *out++ = escaped ? hex_byte(in + 1) : *in;
      in += escaped ? 3 : 1;
   }
   *out = 0;
   return text;
}

static const struct verb *
find_verb(const char *name)
{
   static const struct verb *const tables[] = {
      address_verbs,    build_verbs,    copy_verbs,      heap_verbs,     command_verbs,
      descriptor_verbs, device_verbs,   generated_verbs, pipeline_verbs, present_verbs,
      ray_verbs,        resource_verbs, signal_verbs,    transfer_verbs,
   };

   for (unsigned i = 0; i < ARRAY_SIZE(tables); i++) {
      for (const struct verb *verb = tables[i]; verb->name; verb++) {
         if (!strcmp(verb->name, name))
            return verb;
      }
   }
   fail("unknown verb %s", name);
}

static void
run_line(char *line)
{
   char *rest;
   struct call c = { .verb = strtok_r(line, " \n", &rest) };
   if (!c.verb)
      return;

   for (char *word; (word = strtok_r(NULL, " \n", &rest)); c.arg_count++) {
      char *equals = strchr(word, '=');
      if (!equals || c.arg_count == MAX_ARGS)
         fail("%s: bad argument %s", c.verb, word);
      *equals = 0;
      c.keys[c.arg_count] = word;
      c.values[c.arg_count] = percent_decode(equals + 1);
   }

   is_player_thread = true;
   c.device = device_by_id(arg(&c, "device"));
   c.dev = c.device->handle;
   c.cb = arg_object(&c, "cb")->commands;
   find_verb(c.verb)->run(&c);
}

static void *
run_block(void *text)
{
   char *rest;
   for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
      run_line(line);
   free(text);
   return NULL;
}

static void
run_blocks(struct block *blocks, unsigned count)
{
   for (unsigned i = 0; i < count; i++) {
      if (pthread_create(&blocks[i].thread, NULL, run_block, blocks[i].text))
         fail("cannot start a thread");
   }
   for (unsigned i = 0; i < count; i++)
      pthread_join(blocks[i].thread, NULL);
}

static struct block messenger_block;

void
run_messenger_block(void)
{
   struct block block = messenger_block;
   if (block.text) {
      messenger_block.text = NULL;
      run_blocks(&block, 1);
   }
}

int
main(void)
{
   /* What a driver or a layer prints must not pass for a reply. */
   int reply_fd = dup(STDOUT_FILENO);
   if (reply_fd < 0 || !(replies = fdopen(reply_fd, "w")) || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
      fail("cannot redirect standard output");

   struct block blocks[MAX_THREADS] = { 0 };
   unsigned block_count = 0;
   FILE *block = NULL;
   char *line = NULL;
   size_t room = 0;

   while (getline(&line, &room, stdin) > 0) {
      if (block && !strcmp(line, "end\n")) {
         fclose(block);
         block = NULL;
         block_count++;
      } else if (block) {
         fputs(line, block);
      } else if (!strcmp(line, "thread\n")) {
         if (block_count == MAX_THREADS)
            fail("too many threads");
         block = open_memstream(&blocks[block_count].text, &blocks[block_count].size);
      } else if (!strcmp(line, "join\n")) {
         run_blocks(blocks, block_count);
         block_count = 0;
      } else if (!strcmp(line, "in_messenger\n") && block_count) {
         messenger_block = blocks[--block_count];
      } else if (!strcmp(line, "sync\n")) {
         reply("\n");
      } else {
         run_line(line);
      }
   }

   if (block)
      fail("thread without end");
   free(line);
   return 0;
}
