/* SPDX-License-Identifier: MIT */

#include "gpu_av/shader/gpu_av_line_index.h"
#include "util/ralloc.h"

#include "unit.h"

static struct gpu_av_line_index *lines;

static const void *
key(const char *name)
{
   return gpu_av_line_index_key(lines, name, strlen(name));
}

static void
free_lines(void)
{
   ralloc_free(lines);
   lines = NULL;
}

/* A name, then its text, for each file. */
static void
index_files(const char *const *files)
{
   if (!lines)
      atexit(free_lines);
   free_lines();

   lines = gpu_av_line_index_create(NULL);
   for (; *files; files += 2)
      gpu_av_line_index_add(lines, key(files[0]), ralloc_strdup(lines, files[1]));
   gpu_av_line_index_finish(lines);
}

#define INDEX(...)                   index_files((const char *const[]){ __VA_ARGS__, NULL })
#define CHECK_LINE(name, line, text) CHECK_STR(gpu_av_line_index_find(lines, key(name), line), text)

TEST(plain_text)
{
   INDEX("a", "one;\n\n   three; // why\nfour;", "b", "other;\n");
   CHECK_LINE("a", 0, NULL);
   CHECK_LINE("a", 1, "one;");
   CHECK_LINE("a", 2, NULL);
   CHECK_LINE("a", 3, "   three; // why");
   CHECK_LINE("a", 4, "four;");
   CHECK_LINE("a", 5, NULL);
   CHECK_LINE("b", 1, "other;");
   CHECK_LINE("c", 1, NULL);
}

TEST(line_ends_and_byte_order_marks)
{
   INDEX("a", "\xef\xbb\xbfone;\r\n\r\n#line 9\r\nnine;\r\n");
   CHECK_LINE("a", 1, "one;");
   CHECK_LINE("a", 9, "nine;");

   INDEX("a", "// OpModuleProcessed client vulkan100\n#line 1\n\xef\xbb\xbfone;\ntwo;\n");
   CHECK_LINE("a", 1, "one;");
   CHECK_LINE("a", 2, "two;");

   INDEX("a", "one;\rtwo or one;\nthree or two;\n");
   CHECK_LINE("a", 2, NULL);
}

TEST(a_preamble_without_code_contests_nothing)
{
   INDEX("a", "#version 450\n#define A 1\n/* x\ny */\n#line 1\none;\ntwo;\nthree;\nfour;\n");
   CHECK_LINE("a", 2, "two;");
   CHECK_LINE("a", 4, "four;");
}

TEST(a_number_used_twice_has_text_only_if_both_agree)
{
   INDEX("a", "first;\nsame;\n#line 1\nsecond;\nsame;\nalone;\n#line 1\nfirst;\n");
   CHECK_LINE("a", 1, NULL);
   CHECK_LINE("a", 2, "same;");
   CHECK_LINE("a", 3, "alone;");
}

TEST(preprocessed_text_holds_several_files)
{
   INDEX("C:\\src\\main.hlsl", "#line 1 \"C:\\\\src\\\\main.hlsl\"\nm1;\n"
                               "  #  line 1 \"./inc.h\" // entering\ni1;\n#line 20\ni20;\n"
                               "# 3 \"C:/src/main.hlsl\" 2\nm3;\n#line 30 7\nm30;\n");
   CHECK_LINE("C:\\src\\main.hlsl", 1, "m1;");
   CHECK_LINE("C:\\src\\main.hlsl", 2, NULL);
   CHECK_LINE("C:\\src\\main.hlsl", 3, "m3;");
   CHECK_LINE("C:\\src\\main.hlsl", 30, "m30;");
   CHECK_LINE("inc.h", 1, "i1;");
   CHECK_LINE("inc.h", 20, "i20;");
   CHECK_LINE("../inc.h", 1, NULL);
   CHECK_LINE("/inc.h", 1, NULL);
}

TEST(the_file_itself_overrules_a_preprocessed_copy)
{
   INDEX("main", "#line 1 \"inc\"\nx = 4;\n", "inc", "x = SIZE;\n");
   CHECK_LINE("inc", 1, "x = SIZE;");
}

TEST(old_glsl_numbers_the_directive_itself)
{
   INDEX("a", "// preamble\n#line 1\n#version 150\ntwo;\n#line 10\neleven;\n", "b",
         "#line 5\nsix;\n");
   CHECK_LINE("a", 2, "two;");
   CHECK_LINE("a", 11, "eleven;");
   CHECK_LINE("b", 6, "six;");

   INDEX("a", "#version 310 es\n#line 10\nten;\n");
   CHECK_LINE("a", 10, "ten;");
}

TEST(only_real_directives_count)
{
   INDEX(
      "a",
      "/*\n#line 50\n*/ three;\n// #line 60\nprint(\"\\\"/*\");\n#define A \\\n#line 70\neight;\n"
      "#linear 80\n/* */ #line 90\nninety;\n");
   CHECK_LINE("a", 3, "*/ three;");
   CHECK_LINE("a", 8, "eight;");
   CHECK_LINE("a", 90, "ninety;");
}

TEST(a_conditional_directive_may_or_may_not_count)
{
   INDEX("a", "#if A\n#line 6\ninside;\n#endif\nfive or eight;\nsix or nine;\n#line 20\ntwenty;\n");
   CHECK_LINE("a", 3, NULL);
   CHECK_LINE("a", 5, "five or eight;");
   CHECK_LINE("a", 6, NULL);
   CHECK_LINE("a", 8, "five or eight;");
   CHECK_LINE("a", 20, "twenty;");

   INDEX("a", "#ifdef A\n#line 1 \"b\"\n#else\nfour;\n#endif\n#line 9\nnine;\n");
   CHECK_LINE("a", 4, "four;");
   CHECK_LINE("a", 9, "nine;");
   CHECK_LINE("b", 9, "nine;");
}

TEST(an_include_guard_leaves_no_doubt_inside)
{
   INDEX("a",
         "#ifndef GUARD\n#line 2 \"b\"\nb2;\n#line 1 \"c\"\nc1;\n#endif\n#line 3 \"a\"\na3;\n");
   CHECK_LINE("b", 2, "b2;");
   CHECK_LINE("c", 1, "c1;");
   CHECK_LINE("a", 3, "a3;");
}

TEST(a_computed_number_could_be_any)
{
   static const char *const texts[] = {
      "one;\n#line BASE\nx;\n",   "one;\n#line 3 - 2\nx;\n",    "one;\n#line 010\nx;\n",
      "one;\n#line 1 NAME\nx;\n", "one;\n#line 1 \"open\nx;\n",
   };

   for (unsigned i = 0; i < ARRAY_SIZE(texts); i++) {
      INDEX("a", texts[i]);
      CHECK_LINE("a", 1, NULL);
   }
}

TEST(too_many_possible_numberings_give_no_text)
{
   char text[4096] = "one;\n";
   for (unsigned i = 0; i < 100; i++)
      snprintf(text + strlen(text), sizeof(text) - strlen(text), "#if A\n#line %u\n",
               1000 * (i + 1));

   INDEX("a", text);
   CHECK_LINE("a", 1, NULL);
}

#define CHECK_TEXT(name, text) CHECK_STR(gpu_av_line_index_text(lines, key(name), lines), text)

TEST(a_file_is_put_together_with_each_line_at_its_number)
{
   INDEX("a", "// client vulkan\n// entry main\n// target\n// more\n#line 1\n#version 460\r\n"
              "// why\r\n\r\none;\r\n");
   CHECK_TEXT("a", "#version 460\n// why\n\none;\n");
   CHECK_TEXT("b", NULL);

   INDEX("a", "one;\n#line 2 \"b\"\n/* b */\nother;\n#line 4 \"a\"\nfour;");
   CHECK_TEXT("a", "one;\n\n\nfour;\n");
   CHECK_TEXT("b", "\n/* b */\nother;\n");

   INDEX("a", "// yields\n// too\ntwice;\n#line 2\ntwo;\nagain;\nfour;");
   CHECK_TEXT("a", "// yields\ntwo;\n\nfour;\n");
}

TEST(a_file_has_at_most_a_million_lines)
{
   INDEX("a", "#line 1000000\nlast;", "b", "#line 1000001\nlast;");
   CHECK_EQ(strlen(gpu_av_line_index_text(lines, key("a"), lines)), 1000000 + strlen("last;"));
   CHECK_TEXT("b", NULL);
}
