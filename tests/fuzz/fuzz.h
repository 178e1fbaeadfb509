/* SPDX-License-Identifier: MIT */

#ifndef FUZZ_H
#define FUZZ_H

/* A target defines add_seeds() and fuzz().  Under ./gpu-av fuzz it is linked with
 * libFuzzer.  Otherwise it is a unit test, which runs the seeds and damaged copies.
 */

#include "gpu_av/base/gpu_av_text.h"
#include "gpu_av/tests/session_fixture.h"
#include "util/blob.h"
#include "util/u_dynarray.h"

#define MAX_OUTPUT_KEPT (1 << 20)

static void add_seeds(void);
static void fuzz(struct blob_reader *input);
static void add_seed(const void *data, size_t size);

/** For a literal whose parts end in \0. */
#define ADD_TEXT_SEED(text) add_seed(text, sizeof(text) - 1)

static inline void
add_blob_seed(struct blob *blob)
{
   add_seed(blob->data, blob->size);
   blob_finish(blob);
}

/** Pointers to free() after this input. */
static struct util_dynarray pieces;

static inline size_t
remaining(const struct blob_reader *input)
{
   return input->end - input->current;
}

/** Pads with zeros.  The copy is a heap block of just that size, so that any overrun shows. */
static inline void *
next_bytes(struct blob_reader *input, size_t size)
{
   void *copy = calloc(MAX2(size, 1), 1);
   CHECK(copy);
   util_dynarray_append(&pieces, copy);
   blob_copy_bytes(input, copy, MIN2(size, remaining(input)));
   return copy;
}

static inline char *
next_string(struct blob_reader *input)
{
   return next_bytes(input, strnlen((const char *)input->current, remaining(input)) + 1);
}

static inline uint8_t
next_byte(struct blob_reader *input)
{
   return remaining(input) ? *input->current++ : 0;
}

static char *
take_output(const char *path)
{
   char *output = take(path);
   if ((intptr_t)_mesa_hash_table_search(fixture.taken, path)->data > MAX_OUTPUT_KEPT) {
      CHECK(!truncate(path, 0));
      _mesa_hash_table_remove_key(fixture.taken, path);
   }
   return output;
}

/** Whatever the input, the text is fit for a terminal and each record is JSON. */
static void
check_output(void)
{
   const char *text = take_output("text");
   for (const char *c = text; *c; c += MAX2(gpu_av_printable_length(c), 1)) {
      if (*c != '\n' && !gpu_av_printable_length(c))
         FAIL("the text has the byte 0x%02x:\n%s", (uint8_t)*c, text);
   }

   char *rest = take_output("log");
   for (const char *record; (record = strtok_r(rest, "\n", &rest));)
      CHECK(field(record, "type"));
}

static void
run_input(const uint8_t *data, size_t size)
{
   enter_scratch();
   void *lasting = fixture.memory;
   fixture.memory = ralloc_context(NULL);

   struct blob_reader input;
   blob_reader_init(&input, data, size);
   fuzz(&input);
   check_output();

   clearenv();
   util_dynarray_foreach(&pieces, void *, piece)
      free(*piece);
   util_dynarray_clear(&pieces);
   ralloc_free(fixture.memory);
   fixture.memory = lasting;
}

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int corpus_fd;

static void
add_seed(const void *data, size_t size)
{
   char name[32];
   snprintf(name, sizeof(name), "seed-%08x", _mesa_hash_data(data, size));
   int fd = openat(corpus_fd, name, O_WRONLY | O_CREAT | O_TRUNC, 0666);
   CHECK(fd >= 0 && write(fd, data, size) == (ssize_t)size && !close(fd));
}

/* libFuzzer saves the input only if a signal ends the process. */
static char *
abort_on_failure(void)
{
   fflush(stdout);
   abort();
}

/** The first argument is the corpus, which gets the seeds, or else an input to run again. */
int
LLVMFuzzerInitialize(int *argc, char ***argv)
{
   unit_context = abort_on_failure;
   corpus_fd = *argc > 1 ? open((*argv)[1], O_RDONLY | O_DIRECTORY) : -1;
   if (corpus_fd >= 0)
      add_seeds();
   return 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   run_input(data, size);
   return 0;
}

#else

#define DAMAGED_COPIES 200

static bool damages_seeds;

static void
add_seed(const void *data, size_t size)
{
   for (unsigned left = damages_seeds ? DAMAGED_COPIES : 1; left; left--) {
      const size_t kept = damages_seeds && left % 4 == 0 ? 1 + unit_random() % size : size;
      uint8_t *copy = malloc(kept);
      CHECK(copy);
      memcpy(copy, data, kept);
      for (unsigned i = 0; damages_seeds && i < left % 4; i++)
         copy[unit_random() % kept] = unit_random();
      run_input(copy, kept);
      free(copy);
   }
}

TEST(the_seeds)
{
   add_seeds();
}

TEST(damaged_copies_of_the_seeds)
{
   damages_seeds = true;
   add_seeds();
}

#endif

#endif
