/* SPDX-License-Identifier: MIT */

#ifndef SESSION_FIXTURE_H
#define SESSION_FIXTURE_H

/* A session whose text, records and callbacks a test can read back.  The test
 * runs in a scratch directory, with the text in "text" and the log in "log".
 */

#include <fcntl.h>
#include <ftw.h>
#include <locale.h>

#include "compiler/spirv/spirv.h"
#include "gpu_av/output/gpu_av_session.h"
#include "util/hash_table.h"
#include "util/parson.h"
#include "util/ralloc.h"
#include "unit.h"

#define HASH "0123456789abcdef"

static struct {
   char directory[64];
   pid_t owner;
   /** Owns what the functions below return. */
   void *memory;
   /** From a path to how many of its bytes have been taken. */
   struct hash_table *taken;

   struct gpu_av_options options;
   struct gpu_av_session_info info;
   struct gpu_av_session *session;

   unsigned delivered;
   struct gpu_av_message message;
} fixture;

static int
remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
   return remove(path);
}

static void
remove_scratch(void)
{
   if (getpid() == fixture.owner)
      nftw(fixture.directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void
enter_scratch(void)
{
   if (fixture.owner)
      return;

   strcpy(fixture.directory, "/tmp/gpu-av-unit-XXXXXX");
   CHECK(mkdtemp(fixture.directory) && !chdir(fixture.directory));
   fixture.owner = getpid();
   fixture.memory = ralloc_context(NULL);
   fixture.taken = _mesa_string_hash_table_create(fixture.memory);
   atexit(remove_scratch);

   /* Not the descriptor, which sanitizers report on. */
   stderr = fopen("text", "a");
   CHECK(stderr);
}

/** What the file has gained since it was last taken.  One that does not exist is empty. */
static inline char *
peek(const char *path)
{
   struct hash_entry *taken = _mesa_hash_table_search(fixture.taken, path);
   FILE *file = fopen(path, "r");
   char *contents = NULL;
   size_t capacity;
   bool any = file && !fseek(file, taken ? (intptr_t)taken->data : 0, SEEK_SET) &&
              getdelim(&contents, &capacity, '\0', file) > 0;
   if (file)
      fclose(file);

   char *copy = ralloc_strdup(fixture.memory, any ? contents : "");
   free(contents);
   return copy;
}

static inline char *
take(const char *path)
{
   char *contents = peek(path);
   struct hash_entry *taken = _mesa_hash_table_search(fixture.taken, path);
   intptr_t offset = (taken ? (intptr_t)taken->data : 0) + strlen(contents);
   _mesa_hash_table_insert(fixture.taken, path, (void *)offset);
   return contents;
}

static inline void
write_file(const char *path, const char *contents)
{
   /* Some file systems wait for the disk when a file is truncated. */
   enter_scratch();
   unlink(path);
   FILE *file = fopen(path, "w");
   CHECK(file && fputs(contents, file) >= 0 && !fclose(file));
}

/** Makes a locale that writes 0,5 and takes it up, as an application may. */
static inline void
use_decimal_comma(void)
{
   write_file("charmap", "CHARMAP\n<U002C> \\x2c\nEND CHARMAP\n");
   write_file("numbers", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\n"
                         "grouping -1\nEND LC_NUMERIC\n");

   /* Its status tells of the categories that are left out. */
   CHECK(system("localedef -c --quiet -f ./charmap -i ./numbers ./comma") != -1);
   setenv("LOCPATH", fixture.directory, true);
   CHECK(setlocale(LC_NUMERIC, "comma"));
}

static inline unsigned
occurrences(const char *text, const char *part)
{
   unsigned count = 0;
   for (; (text = strstr(text, part)); text += strlen(part))
      count++;
   return count;
}

#define MAX_VARIABLES 8

/** Parses the options from these NAME=VALUE strings alone. */
#define parse_options(...) parse_environment((const char *[MAX_VARIABLES + 1]){ __VA_ARGS__ })

static inline struct gpu_av_options *
parse_environment(const char *const *variables)
{
   enter_scratch();
   clearenv();
   for (; *variables; variables++)
      putenv(ralloc_strdup(fixture.memory, *variables));
   gpu_av_options_parse(fixture.memory, &fixture.options);
   return &fixture.options;
}

static void
remember_message(void *data, const struct gpu_av_message *message)
{
   fixture.delivered++;
   fixture.message = *message;
   fixture.message.id = ralloc_strdup(fixture.memory, message->id);
   fixture.message.text = ralloc_strdup(fixture.memory, message->text);
}

/** Sets up fixture.info, with everything on and a log unless the variables say otherwise. */
#define prepare(...)                                                                               \
   prepare_with(parse_options("MESA_GPU_AV=1", "MESA_GPU_AV_LOG=log", __VA_ARGS__))

static inline void
prepare_with(const struct gpu_av_options *options)
{
   fixture.info = (struct gpu_av_session_info){
      .options = options,
      .api = "vulkan",
      .driver = "lavapipe",
      .clock_unit = "ns",
      .queue_message = remember_message,
   };
}

static inline struct gpu_av_session *
create_session(void)
{
   fixture.session = gpu_av_session_create(&fixture.info);
   CHECK(fixture.session);
   return fixture.session;
}

#define start(...) (prepare(__VA_ARGS__), create_session())

static inline void
end(void)
{
   gpu_av_session_destroy(fixture.session);
}

/** A module in which the instruction at OFFSET_OF_LINE(n) comes from line n of the file. */
struct module {
   uint32_t words[1024];
   size_t size;
};

#define MODULE_LINES      8
#define MODULE_CODE_WORD  900
#define OFFSET_OF_LINE(n) (4 * (MODULE_CODE_WORD + 5 * (n) - 1))

static inline uint32_t *
emit_with_string(uint32_t *word, SpvOp op, const uint32_t *operands, unsigned count,
                 const char *string)
{
   unsigned length = 1 + count + strlen(string) / 4 + 1;
   word[0] = length << 16 | op;
   memcpy(word + 1, operands, count * 4);
   memcpy(word + 1 + count, string, strlen(string) + 1);
   return word + length;
}

/** Without a file, the module has no debug information. */
static inline struct module
make_module(const char *file, const char *source, uint32_t column)
{
   struct module module = { { SpvMagicNumber, 0x10000, 0, 2, 0 },
                            OFFSET_OF_LINE(MODULE_LINES) + 4 };
   uint32_t *word = module.words + 5;
   if (file) {
      word = emit_with_string(word, SpvOpString, (uint32_t[]){ 1 }, 1, file);
      word = emit_with_string(word, SpvOpSource, (uint32_t[]){ SpvSourceLanguageGLSL, 460, 1 }, 3,
                              source);
   }
   while (word < module.words + module.size / 4)
      *word++ = 1 << 16 | SpvOpNop;

   for (uint32_t line = 1; file && line <= MODULE_LINES; line++) {
      const uint32_t instruction[] = { 4 << 16 | SpvOpLine, 1, line, column };
      memcpy(&module.words[OFFSET_OF_LINE(line) / 4 - 4], instruction, sizeof(instruction));
   }
   return module;
}

/** Number 0 has the hash HASH. */
static inline struct gpu_av_shader_id
make_id(unsigned number, mesa_shader_stage stage)
{
   return (struct gpu_av_shader_id){
      .hash = { 0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd ^ number >> 8, 0xef ^ (number & 0xff),
                0x55 },
      .stage = stage,
      .entry = "main",
   };
}

static inline struct gpu_av_shader *
add_module(unsigned number, mesa_shader_stage stage, const struct module *module)
{
   struct gpu_av_shader_id id = make_id(number, stage);
   struct gpu_av_shader *shader =
      gpu_av_shader_get(fixture.session, &id, module->words, module->size);
   CHECK(shader);
   return shader;
}

static inline struct gpu_av_shader *
add_shader(unsigned number, mesa_shader_stage stage, const char *file)
{
   struct module module = make_module(file, "void main() {\n   data[n] = 7;\n}\n", 9);
   return add_module(number, stage, &module);
}

static inline struct gpu_av_finding
finding_at(struct gpu_av_shader *shader, unsigned line)
{
   return (struct gpu_av_finding){
      .check = GPU_AV_BUFFER_BOUNDS,
      .message = "too far",
      .count = 1,
      .origin = { .shader = shader, .spirv_offset = shader ? OFFSET_OF_LINE(line) : 0 },
   };
}

static inline void
report_at(struct gpu_av_shader *shader, unsigned line)
{
   struct gpu_av_finding finding = finding_at(shader, line);
   gpu_av_report_finding(fixture.session, &finding);
}

/** A string from a record, by its dotted path.  The record must be valid JSON. */
static inline const char *
field(const char *record, const char *path)
{
   JSON_Value *value = json_parse_string(record);
   if (!value)
      FAIL("not JSON: %s", record);
   char *string =
      ralloc_strdup(fixture.memory, json_object_dotget_string(json_object(value), path));
   json_value_free(value);
   return string;
}

/** Up to 12 pieces that are awkward for JSON, a glob, a suppression file or a terminal. */
static inline const char *
random_name(bool valid_utf8)
{
   /* clang-format off */
   static const char *const pieces[] = {
      "a", "Z", "7", "42", " ", "\t", "\n", "\r", "#", "*", "?", "[", "]", "!", "^", "-", ":", ",", "\\", "/",
      "\"", "%s", "%n", "\x1b[31m", "\x7f", "\xc2\x9b", "\xc3\xa9", "\xe2\x80\xa8", "\xe2\x80\xae",
      "\xef\xbb\xbf", "\xf0\x9f\x8c\x8d", "\xc2\xa0",
   };
   /* clang-format on */

   char *name = ralloc_strdup(fixture.memory, "");
   for (unsigned left = 1 + unit_random() % 12; left; left--) {
      char byte[] = { 1 + unit_random() % 255, 0 };
      ralloc_strcat(&name, valid_utf8 || unit_random() % 3
                              ? pieces[unit_random() % ARRAY_SIZE(pieces)]
                              : byte);
   }
   return name;
}

#endif
