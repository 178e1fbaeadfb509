/* SPDX-License-Identifier: MIT */

/* The messages of undefined-op, nan and contraction. */

#include "gpu_av_arithmetic.h"

#include <math.h>

#include "gpu_av/base/gpu_av_text.h"
#include "util/half_float.h"
#include "util/ralloc.h"
#include "util/u_math.h"

static double
float_value(const struct gpu_av_fault *fault, unsigned index)
{
   const uint32_t word = fault->values[index];

   switch (fault->detail & GPU_AV_INPUTS_BITS) {
   case 16:
      return _mesa_half_to_float(word);
   case 64:
      return uid((uint64_t)word << 32);
   default:
      return uif(word);
   }
}

static const char *
float_text(void *mem_ctx, const struct gpu_av_fault *fault, unsigned index)
{
   /* As few digits as tell the float from its neighbours.  Half a double holds only five. */
   const double value = float_value(fault, index);
   const int most = (fault->detail & GPU_AV_INPUTS_BITS) == 32 ? 9 : 5;
   char text[32];

   for (int digits = MIN2(most, 6); digits <= most; digits++) {
      snprintf(text, sizeof(text), "%.*g", digits, value);
      if (strtof(text, NULL) == (float)value)
         break;
   }
   return ralloc_strdup(mem_ctx, text);
}

static const char *
word_nan(void *mem_ctx, const struct gpu_av_site *site, const struct gpu_av_fault *fault)
{
   const float result = uif(fault->values[2]);
   const unsigned shown = MIN2(fault->detail >> GPU_AV_INPUTS_SHOWN_SHIFT & 3, 2);

   char *text =
      ralloc_asprintf(mem_ctx, "%s%s makes %s from %s", site->text ? site->text : "an operation",
                      fault->detail & GPU_AV_INPUTS_HALF_RESULT ? " in 16 bits" : "",
                      isnan(result) ? "a NaN"
                      : result > 0  ? "infinity"
                                    : "minus infinity",
                      fault->detail & GPU_AV_INPUTS_INFINITE ? "infinite inputs" : "finite inputs");
   for (unsigned i = 0; text && i < shown; i++)
      ralloc_asprintf_append(&text, "%s%s", i ? ", " : " (", float_text(mem_ctx, fault, i));
   if (text && shown)
      ralloc_strcat(&text, fault->detail & GPU_AV_INPUTS_MORE ? ", ...)" : ")");
   return text;
}

static const char *
word_contraction(void *mem_ctx, const struct gpu_av_fault *fault, uint32_t ulps)
{
   /* Of doubles the report has only the high words, which seldom differ. */
   const char *example = fault->detail == 64 ? ""
                                             : ralloc_asprintf(mem_ctx, " (here from %s to %s)",
                                                               float_text(mem_ctx, fault, 1),
                                                               float_text(mem_ctx, fault, 2));

   return ralloc_asprintf(
      mem_ctx, "fusing this multiply-add changes its result by %s %s ULP%s%s; \"precise\" pins it",
      ulps == UINT32_MAX ? "at least" : "up to", gpu_av_digits(ulps).text, ulps == 1 ? "" : "s",
      example);
}

static const char *
word_operands(void *mem_ctx, const struct gpu_av_rule_info *rule, const struct gpu_av_fault *fault)
{
   if (rule->values != GPU_AV_VALUES_FLOAT)
      return ralloc_asprintf(mem_ctx, rule->message, fault->values[0], fault->values[1],
                             fault->values[2]);
   return ralloc_asprintf(mem_ctx, rule->message, float_text(mem_ctx, fault, 0),
                          float_text(mem_ctx, fault, 1));
}

void
gpu_av_explain_arithmetic(void *mem_ctx, const struct gpu_av_site *site,
                          const struct gpu_av_fault *fault, struct gpu_av_finding *finding)
{
   const enum gpu_av_rule rule = site->facts.rule;

   finding->variable = NULL;
   finding->warning = rule != GPU_AV_RULE_DIVIDE_BY_ZERO && rule != GPU_AV_RULE_DIVIDE_OVERFLOW;

   if (rule == GPU_AV_RULE_NAN)
      finding->message = word_nan(mem_ctx, site, fault);
   else if (rule == GPU_AV_RULE_CONTRACTION)
      finding->message = word_contraction(mem_ctx, fault, finding->ulps);
   else if (gpu_av_rules[rule].check == GPU_AV_UNDEFINED_OP)
      finding->message = word_operands(mem_ctx, &gpu_av_rules[rule], fault);
}
