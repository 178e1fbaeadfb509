/* SPDX-License-Identifier: MIT */

/* Lists that last as long as a pass. */

#include "compiler/nir/gpu_av/nir_gpu_av_probes.h"
#include "nir_gpu_av_analysis.h"

struct util_dynarray
nir_gpu_av_new_array(const struct nir_gpu_av_pass *pass)
{
   struct util_dynarray array;
   util_dynarray_init(&array, pass->mem_ctx);
   return array;
}

void
nir_gpu_av_collect_instrs(nir_function_impl *impl, struct util_dynarray *instrs)
{
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (!nir_gpu_av_is_probe(instr))
            util_dynarray_append(instrs, instr);
      }
   }
}
