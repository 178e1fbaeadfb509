/* SPDX-License-Identifier: MIT */

#include "gpu_av_site_counts.h"

#include "util/ralloc.h"
#include "util/set.h"
#include "util/u_dynarray.h"
#include "gpu_av_output.h"

/** One check on one instruction, or one rule where there is no shader. */
struct site {
   struct list_head link;
   struct gpu_av_origin origin;
   enum gpu_av_check check;
   bool warning;
   const char *id;
   uint64_t findings;
   uint32_t ulps;
};

struct gpu_av_site_counts {
   struct set *sites;
   struct list_head in_order;
};

static uint32_t
hash_site(const void *key)
{
   const struct site *site = key;
   const uint32_t place[] = { site->check, site->origin.spirv_offset };
   uint32_t seed = site->origin.shader ? site->origin.shader->key : _mesa_hash_string(site->id);
   return _mesa_hash_data_with_seed(place, sizeof(place), seed);
}

/* Severity counts: an instruction that one pipeline's robustness excuses must
 * not hide its error in another.
 */
static bool
same_site(const void *a, const void *b)
{
   const struct site *x = a, *y = b;
   return x->check == y->check && x->warning == y->warning &&
          x->origin.shader == y->origin.shader &&
          x->origin.spirv_offset == y->origin.spirv_offset &&
          (x->origin.shader || !strcmp(x->id, y->id));
}

struct gpu_av_site_counts *
gpu_av_site_counts_create(void *mem_ctx)
{
   struct gpu_av_site_counts *site_counts = ralloc(mem_ctx, struct gpu_av_site_counts);
   if (!site_counts)
      return NULL;

   list_inithead(&site_counts->in_order);
   site_counts->sites = _mesa_set_create(site_counts, hash_site, same_site);
   return site_counts->sites ? site_counts : NULL;
}

uint64_t
gpu_av_site_counts_add(struct gpu_av_site_counts *site_counts, const struct gpu_av_report *report)
{
   const struct gpu_av_finding *finding = report->finding;
   struct site key = {
      .origin = { .shader = finding->origin.shader, .spirv_offset = finding->origin.spirv_offset },
      .check = finding->check,
      .warning = finding->warning,
      .id = report->id,
      .findings = 1,
      .ulps = finding->ulps,
   };

   struct set_entry *entry = _mesa_set_search(site_counts->sites, &key);
   if (entry) {
      struct site *known = (struct site *)entry->key;
      known->ulps = MAX2(known->ulps, key.ulps);
      return ++known->findings;
   }

   if (key.origin.shader)
      gpu_av_shader_keep_source(key.origin.shader);

   struct site *site = ralloc_memdup(site_counts, &key, sizeof(key));
   if (site && (site->id = ralloc_strdup(site, key.id)) && _mesa_set_add(site_counts->sites, site))
      list_addtail(&site->link, &site_counts->in_order);
   return 1;
}

static void
put_place(FILE *out, const struct site *site)
{
   const struct gpu_av_location location = gpu_av_locate(&site->origin);
   fputs("at ", out);
   gpu_av_put_position(out, &site->origin, &location);
}

static void
show_repeats(const struct gpu_av_site_counts *site_counts)
{
   struct gpu_av_text text;
   FILE *out = gpu_av_text_begin(&text);
   if (!out)
      return;

   const char *heading = "findings that were shown once but happened again";
   list_for_each_entry(struct site, site, &site_counts->in_order, link) {
      if (site->findings < 2)
         continue;

      fprintf(out, "%s\n%11s times  %s ", heading, gpu_av_digits(site->findings).text,
              gpu_av_checks[site->check].name);
      heading = "";

      if (site->origin.shader) {
         put_place(out, site);
      } else {
         fprintf(out, "(%s)", site->id);
      }
   }
   gpu_av_text_log(&text);
}

static int
compare_ulps(const void *left, const void *right)
{
   const struct site *a = left, *b = right;
   if (a->ulps != b->ulps)
      return a->ulps > b->ulps ? -1 : 1;
   return (a->origin.spirv_offset > b->origin.spirv_offset) -
          (a->origin.spirv_offset < b->origin.spirv_offset);
}

static void
show_ranking(const struct gpu_av_site_counts *site_counts)
{
   struct util_dynarray ranked = UTIL_DYNARRAY_INIT;
   list_for_each_entry(struct site, site, &site_counts->in_order, link) {
      if (site->ulps)
         util_dynarray_append(&ranked, *site);
   }

   struct gpu_av_text text;
   FILE *out = ranked.size ? gpu_av_text_begin(&text) : NULL;
   if (out) {
      qsort(ranked.data, ranked.size / sizeof(struct site), sizeof(struct site), compare_ulps);
      fputs("multiply-adds that fusing changes, by their largest difference", out);

      util_dynarray_foreach(&ranked, struct site, site) {
         fprintf(out, "\n%15s ULP%s ", gpu_av_digits(site->ulps).text, site->ulps == 1 ? " " : "s");
         put_place(out, site);
      }
      gpu_av_text_log(&text);
   }
   util_dynarray_fini(&ranked);
}

void
gpu_av_site_counts_show(const struct gpu_av_site_counts *site_counts)
{
   show_repeats(site_counts);
   show_ranking(site_counts);
}
