/* SPDX-License-Identifier: MIT */

#include "gpu_av/abi/gpu_av_sites.h"
#include "gpu_av/shader/gpu_av_registry.h"
#include "util/blob.h"
#include "util/os_file.h"
#include "session_fixture.h"

static struct gpu_av_shader *
get(const struct gpu_av_shader_id *id)
{
   return gpu_av_shader_get(fixture.session, id, NULL, 0);
}

TEST(identity_is_hash_stage_entry_and_constants)
{
   start();
   struct gpu_av_specialization constants[] = { { 7, 4, 1 }, { 2, 1, 5 } };
   struct gpu_av_shader_id id = make_id(0, MESA_SHADER_VERTEX);
   id.specialization = constants;
   id.specialization_count = 2;
   struct gpu_av_shader *shader = get(&id);
   CHECK_EQ(gpu_av_shader_id(shader)->specialization[0].id, 2);

   /* Neither their order nor bytes past their size matter. */
   struct gpu_av_shader_id other = id;
   other.specialization = (struct gpu_av_specialization[]){ { 2, 1, 0xff05 }, { 7, 4, 1 } };
   CHECK(get(&other) == shader);

   struct gpu_av_shader_id others[] = { id, id, id, id, id };
   others[0].hash[31] = 1;
   others[1].stage = MESA_SHADER_FRAGMENT;
   others[2].entry = "other";
   others[3].specialization_count = 1;
   others[4].specialization = (struct gpu_av_specialization[]){ { 7, 4, 2 }, { 2, 1, 5 } };
   for (unsigned i = 0; i < ARRAY_SIZE(others); i++)
      CHECK(gpu_av_shader_key(get(&others[i])) != gpu_av_shader_key(shader));

   create_session();
   CHECK(get(&id) != shader);
   CHECK_EQ(gpu_av_shader_key(get(&id)), gpu_av_shader_key(shader));
}

TEST(a_modules_shaders_share_its_source)
{
   start();
   struct gpu_av_shader_id id = make_id(0, MESA_SHADER_VERTEX);
   struct gpu_av_shader *early = get(&id);
   CHECK_STR(gpu_av_shader_locate(early, OFFSET_OF_LINE(2)).file, NULL);

   add_shader(0, MESA_SHADER_FRAGMENT, "both.hlsl");
   struct gpu_av_location location = gpu_av_shader_locate(early, OFFSET_OF_LINE(2));
   CHECK_STR(location.file, "both.hlsl");
   CHECK_EQ(location.line, 2);
   CHECK_STR(location.source, "   data[n] = 7;");
}

TEST(descriptions)
{
   start();
   struct gpu_av_shader *shader = add_shader(0, MESA_SHADER_FRAGMENT, "fx/blur.frag");
   CHECK_STR(gpu_av_shader_describe(shader, fixture.memory),
             "fragment shader " HASH " (blur.frag)");

   gpu_av_shader_set_name(shader, NULL);
   gpu_av_shader_set_name(shader, "");
   gpu_av_shader_set_name(shader, "first\n");
   gpu_av_shader_set_name(shader, "second");
   CHECK_STR(gpu_av_shader_describe(shader, fixture.memory), "fragment shader " HASH " (first\\n)");

   struct gpu_av_shader_id id = make_id(1, MESA_SHADER_CLOSEST_HIT);
   id.entry = "shade";
   id.specialization = (struct gpu_av_specialization[]){ { 0, 4, 64 }, { 3, 4, 0x3f800000 } };
   id.specialization_count = 2;
   CHECK_STR(gpu_av_shader_describe(get(&id), fixture.memory),
             "closest_hit shader 0123456789abcdee, entry point shade, constants 0=64 3=0x3f800000");
}

TEST(filter)
{
   start();
   struct gpu_av_shader *shader = add_shader(0, MESA_SHADER_COMPUTE, "fx/blur.comp");
   CHECK(gpu_av_shader_selected(shader, NULL));

   const char *selecting[] = { HASH,   "0123*",       "compute", "main",           "blur*", "fx/*",
                               "soft", "x, *.comp ,", "-vertex", "compute,-tone*", " , " };
   for (unsigned i = 0; i < ARRAY_SIZE(selecting); i++) {
      fixture.options.filter = selecting[i];
      if (!gpu_av_shader_selected(shader, "soft"))
         FAIL("%s does not select it", selecting[i]);
   }

   const char *rejecting[] = { "vertex",         "blur",           "-compute",
                               "compute,-blur*", "- soft,compute", "-a,b" };
   for (unsigned i = 0; i < ARRAY_SIZE(rejecting); i++) {
      fixture.options.filter = rejecting[i];
      if (gpu_av_shader_selected(shader, "soft"))
         FAIL("%s selects it", rejecting[i]);
   }

   end();
   CHECK_CONTAINS(take("text"), "in 0 shaders, 1 left out by MESA_GPU_AV_FILTER\n");
}

TEST(a_shader_counts_once_however_often_it_is_compiled)
{
   start();
   for (unsigned i = 0; i < 3; i++) {
      gpu_av_shader_instrumented(add_shader(0, MESA_SHADER_VERTEX, NULL), 4);
      gpu_av_shader_instrumented(add_shader(0, MESA_SHADER_FRAGMENT, NULL), 0);
      gpu_av_shader_skipped(add_shader(0, MESA_SHADER_MESH, NULL), "no memory");
   }
   CHECK_STR(take("text"),
             "gpu-av: warning: mesh shader " HASH " is not instrumented: no memory\n");

   end();
   CHECK_CONTAINS(
      take("log"),
      "\"warnings\":1,\"suppressed\":0,\"dropped\":0,\"shaders\":2,\"sites\":4,\"skipped\":1,");
}

static struct gpu_av_shader *
deserialize(const void *data, size_t size)
{
   struct blob_reader reader;
   blob_reader_init(&reader, data, size);
   return gpu_av_shader_deserialize(fixture.session, &reader);
}

TEST(binaries_keep_the_source_and_refuse_damage)
{
   start();
   struct module module = make_module("blur.comp", "a\nb\n", 0);
   struct gpu_av_shader_id id = make_id(0, MESA_SHADER_COMPUTE);
   id.specialization = &(struct gpu_av_specialization){ 3, 8, UINT64_MAX };
   id.specialization_count = 1;
   struct gpu_av_shader *original =
      gpu_av_shader_get(fixture.session, &id, module.words, module.size);

   struct blob blob;
   blob_init(&blob);
   gpu_av_shader_serialize(original, &blob);

   create_session();
   for (size_t size = 0; size < blob.size; size++)
      CHECK(!deserialize(blob.data, size));

   /* Up to the end of the entry point's name. */
   size_t id_size = (uint8_t *)memmem(blob.data, blob.size, "main", 5) + 5 - blob.data;
   for (size_t bit = 0; bit < id_size * 8; bit++) {
      blob.data[bit / 8] ^= 1 << bit % 8;
      CHECK(!deserialize(blob.data, blob.size));
      blob.data[bit / 8] ^= 1 << bit % 8;
   }

   struct gpu_av_shader *copy = deserialize(blob.data, blob.size);
   blob_finish(&blob);
   CHECK(copy == get(&id));
   CHECK_EQ(gpu_av_shader_key(copy), gpu_av_shader_key(original));
   CHECK_STR(gpu_av_shader_locate(copy, OFFSET_OF_LINE(2)).source, "b");
}

TEST(stripped_spirv_is_not_kept_without_checks)
{
   start("MESA_GPU_AV=time");
   struct blob blob;
   blob_init(&blob);
   gpu_av_shader_serialize(add_shader(0, MESA_SHADER_COMPUTE, NULL), &blob);
   CHECK(blob.size < 100);
   CHECK(deserialize(blob.data, blob.size));
   blob_finish(&blob);
}

TEST(save_writes_the_shaders_that_have_findings)
{
   start("MESA_GPU_AV_SAVE=out/shaders");
   struct module module = make_module(NULL, NULL, 0);
   struct gpu_av_shader *shader = add_module(0, MESA_SHADER_COMPUTE, &module);
   add_module(1, MESA_SHADER_COMPUTE, &module);

   CHECK(!chdir("out"));
   report_at(shader, 1);
   CHECK_CONTAINS(fixture.message.text, "/out/shaders/" HASH ".spv\n");

   size_t size;
   char *saved = os_read_file("shaders/" HASH ".spv", &size);
   CHECK(saved && size == module.size && !memcmp(saved, module.words, size));
   free(saved);
   CHECK(access("shaders/0123456789abcdee.spv", F_OK));
}

TEST(a_save_directory_that_cannot_be_made_is_explained_once)
{
   write_file("plain", "");
   start("MESA_GPU_AV_SAVE=plain/out");
   create_session();
   report_at(add_shader(0, MESA_SHADER_COMPUTE, NULL), 1);

   const char *text = take("text");
   CHECK_CONTAINS(text, "/plain/out: Not a directory\n");
   CHECK_EQ(occurrences(text, "plain/out"), 1);
   CHECK_EQ(fixture.delivered, 1);
}

TEST(a_save_that_fails_is_explained_once)
{
   start("MESA_GPU_AV_SAVE=gone");
   CHECK(!rmdir("gone"));
   report_at(add_shader(0, MESA_SHADER_COMPUTE, NULL), 1);
   report_at(add_shader(1, MESA_SHADER_COMPUTE, NULL), 1);

   const char *text = take("text");
   CHECK_CONTAINS(text, "/gone/" HASH ".spv: No such file or directory\n");
   CHECK_EQ(occurrences(text, "gone"), 1);
}

TEST(a_shader_that_nothing_uses_keeps_only_what_the_end_needs)
{
   start();
   struct gpu_av_shader *timed = add_shader(0, MESA_SHADER_COMPUTE, "timed.comp");
   struct gpu_av_shader *blamed = add_shader(1, MESA_SHADER_COMPUTE, "blamed.comp");
   struct gpu_av_shader *sibling = add_shader(0, MESA_SHADER_VERTEX, "timed.comp");
   struct gpu_av_site_table *table = gpu_av_shader_add_table(gpu_av_site_table_create(timed, 7));
   gpu_av_shader_add_time(timed, 5, 1, 1);
   report_at(blamed, 2);

   gpu_av_shader_unref(gpu_av_shader_ref(timed));
   CHECK(gpu_av_shader_find_table(timed, 7) == table);
   gpu_av_shader_unref(timed);
   CHECK(!gpu_av_shader_find_table(timed, 7));

   CHECK(timed->module->spirv);
   gpu_av_shader_unref(sibling);
   CHECK(!timed->module->spirv && !timed->module->debug_info);
   CHECK_STR(gpu_av_shader_main_file(timed), "timed.comp");

   gpu_av_shader_unref(blamed);
   CHECK_EQ(gpu_av_shader_locate(blamed, OFFSET_OF_LINE(2)).line, 2);

   /* It comes back whole, and may then outlast the session. */
   CHECK(add_shader(0, MESA_SHADER_COMPUTE, "timed.comp") == timed);
   CHECK_EQ(gpu_av_shader_locate(timed, OFFSET_OF_LINE(2)).line, 2);
   end();
   gpu_av_shader_unref(timed);
}
