/* SPDX-License-Identifier: MIT */

/* A site reports in one of two ways.  At once, which is the quicker to run:
 *
 *    if (any lane is bad) report(lanes, row, words);
 *
 * or deferred, which LLVM compiles much sooner, since it has no branch and no call:
 *
 *    lanes[k] = the bad lanes;  words[...] = its words;
 *    ...
 *    if (any of lanes[]) report_deferred(table of sites, lanes, words);
 *
 * Only a site that runs at most once can be deferred.
 */

#include "lp_bld_gpu_av.h"

#include "util/hash_table.h"
#include "lp_bld_const.h"
#include "lp_bld_flow.h"
#include "lp_bld_gpu_av_calls.h"
#include "lp_bld_init.h"
#include "lp_bld_intr.h"

/* The test at the end costs more than this many branches. */
#define MIN_SITES_TO_DEFER 8
/* Bounds the stack.  Later sites report at once. */
#define MAX_DEFERRED_WORDS 32768
#define MAX_DEFERRED_SITES 16384
/* How many sites' lanes one load tests. */
#define LANES_PER_TEST 32

static bool
is_vector(LLVMValueRef value)
{
   return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

static LLVMTypeRef
int_type(struct gallivm_state *gallivm, unsigned bits)
{
   return LLVMIntTypeInContext(gallivm->context, bits);
}

/* base, a pointer or a 64-bit integer, plus some bytes.  If InstCombine had to find out that this
 * is in bounds, it would visit all of an alloca's uses for each.
 */
static LLVMValueRef
pointer_to(struct gallivm_state *gallivm, LLVMValueRef base, int offset, LLVMTypeRef type)
{
   LLVMBuilderRef builder = gallivm->builder;
   LLVMTypeRef bytes = LLVMPointerType(int_type(gallivm, 8), 0);
   LLVMValueRef index = lp_build_const_int32(gallivm, offset);

   base = LLVMGetTypeKind(LLVMTypeOf(base)) == LLVMPointerTypeKind
             ? LLVMBuildBitCast(builder, base, bytes, "")
             : LLVMBuildIntToPtr(builder, base, bytes, "");
   base = LLVMBuildInBoundsGEP2(builder, int_type(gallivm, 8), base, &index, 1, "");
   return LLVMBuildBitCast(builder, base, LLVMPointerType(type, 0), "");
}

LLVMValueRef
lp_build_gpu_av_invariant(struct gallivm_state *gallivm, const struct lp_build_gpu_av *av,
                          LLVMValueRef load)
{
   if (av->record && load) {
      LLVMSetMetadata(load, LLVMGetMDKindIDInContext(gallivm->context, "invariant.load", 14),
                      LLVMMDNodeInContext(gallivm->context, NULL, 0));
   }
   return load;
}

static LLVMValueRef
load(struct gallivm_state *gallivm, LLVMValueRef base, int offset, LLVMTypeRef type)
{
   return LLVMBuildLoad2(gallivm->builder, type, pointer_to(gallivm, base, offset, type), "");
}

/* Volatile, since LLVM's schedulers are quadratic in the stores that they may reorder. */
static void
store(struct gallivm_state *gallivm, LLVMValueRef base, int offset, LLVMValueRef value)
{
   LLVMValueRef pointer = pointer_to(gallivm, base, offset, LLVMTypeOf(value));
   LLVMValueRef instr = LLVMBuildStore(gallivm->builder, value, pointer);
   LLVMSetAlignment(instr, 1);
   LLVMSetVolatile(instr, true);
}

static enum lp_gpu_av_word_form
form_of(LLVMValueRef word)
{
   return is_vector(word) ? LP_GPU_AV_WORD_VECTOR : LP_GPU_AV_WORD_SCALAR;
}

/* Returns their forms. */
static uint32_t
store_words(struct gallivm_state *gallivm, LLVMValueRef base, int offset, const LLVMValueRef *words,
            int count)
{
   uint32_t forms = 0;
   for (int i = 0; i < count; i++) {
      if (LLVMIsNull(words[i]))
         continue;

      store(gallivm, base, offset + i * LP_GPU_AV_MAX_LANES * (int)sizeof(uint32_t), words[i]);
      forms |= form_of(words[i]) << (2 * i);
   }
   return forms;
}

/* Its first operand is the size, which may still be changed. */
static LLVMValueRef
on_stack(struct gallivm_state *gallivm, int size)
{
   LLVMValueRef bytes = lp_build_array_alloca(gallivm, int_type(gallivm, 8),
                                              lp_build_const_int32(gallivm, size), "gpu_av");
   LLVMSetAlignment(bytes, sizeof(uint64_t));
   return bytes;
}

static LLVMValueRef
is_not_zero(struct gallivm_state *gallivm, LLVMValueRef value)
{
   return LLVMBuildICmp(gallivm->builder, LLVMIntNE, value, LLVMConstNull(LLVMTypeOf(value)), "");
}

/* A bit for each lane of a vector of booleans. */
static LLVMValueRef
to_bits(struct gallivm_state *gallivm, LLVMValueRef booleans)
{
   LLVMTypeRef type = int_type(gallivm, LLVMGetVectorSize(LLVMTypeOf(booleans)));
   return LLVMBuildZExt(gallivm->builder, LLVMBuildBitCast(gallivm->builder, booleans, type, ""),
                        int_type(gallivm, 32), "");
}

LLVMValueRef
lp_build_gpu_av_ballot(struct gallivm_state *gallivm, LLVMValueRef mask, LLVMValueRef condition)
{
   return to_bits(gallivm,
                  LLVMBuildAnd(gallivm->builder, is_not_zero(gallivm, mask), condition, ""));
}

static LLVMValueRef
load_constant(struct gallivm_state *gallivm, const struct lp_build_gpu_av *av, LLVMValueRef base,
              int offset, LLVMTypeRef type)
{
   return lp_build_gpu_av_invariant(gallivm, av, load(gallivm, base, offset, type));
}

/* function is an offset in struct lp_gpu_av_functions. */
static LLVMValueRef
call(struct gallivm_state *gallivm, const struct lp_build_gpu_av *av, int function,
     LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
   LLVMTypeRef types[LP_MAX_FUNC_ARGS];
   for (unsigned i = 0; i < count; i++)
      types[i] = LLVMTypeOf(arguments[i]);

   LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
   LLVMValueRef functions = load_constant(
      gallivm, av, av->record, offsetof(struct gpu_av_record, driver_data), int_type(gallivm, 64));

   return LLVMBuildCall2(gallivm->builder, type,
                         load_constant(gallivm, av, functions, function, LLVMPointerType(type, 0)),
                         arguments, count, "");
}

/* Ends an "if" that a correct program does not enter. */
static void
end_rare_if(struct lp_build_if_state *state)
{
   struct gallivm_state *gallivm = state->gallivm;
   lp_build_endif(state);

   LLVMValueRef weights[] = { LLVMMDStringInContext(gallivm->context, "branch_weights", 14),
                              lp_build_const_int32(gallivm, 1),
                              lp_build_const_int32(gallivm, 1 << 20) };
   LLVMSetMetadata(LLVMGetBasicBlockTerminator(state->entry_block),
                   LLVMGetMDKindIDInContext(gallivm->context, "prof", 4),
                   LLVMMDNodeInContext(gallivm->context, weights, ARRAY_SIZE(weights)));
}

LLVMValueRef
lp_build_gpu_av_fragment_record(struct gallivm_state *gallivm, LLVMValueRef a0)
{
   /* It ends the struct lp_rast_shader_inputs that the coefficients follow. */
   return load(gallivm, a0, -(int)sizeof(uint64_t), int_type(gallivm, 64));
}

void
lp_build_gpu_av_begin(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                      const LLVMValueRef invocation[3], LLVMValueRef table_key)
{
   if (!av->failure)
      av->failure = on_stack(gallivm, sizeof(struct lp_gpu_av_failure));

   const uint32_t forms = store_words(
      gallivm, av->failure, offsetof(struct lp_gpu_av_failure, invocation), invocation, 3);
   store(gallivm, av->failure, offsetof(struct lp_gpu_av_failure, invocation_forms),
         lp_build_const_int32(gallivm, (int)forms));
   store(gallivm, av->failure, offsetof(struct lp_gpu_av_failure, reports),
         lp_build_const_int32(gallivm, 0));
   store(gallivm, av->failure, offsetof(struct lp_gpu_av_failure, table_key), table_key);
   store(gallivm, av->failure, offsetof(struct lp_gpu_av_failure, record),
         pointer_to(gallivm, av->record, 0, int_type(gallivm, 8)));
}

static void
report_at_once(struct gallivm_state *gallivm, const struct lp_build_gpu_av *av, LLVMValueRef any,
               LLVMValueRef lanes, unsigned row, const LLVMValueRef words[LP_GPU_AV_WORDS])
{
   struct lp_build_if_state failed;
   lp_build_if(&failed, gallivm, any);
   {
      const uint32_t forms = store_words(
         gallivm, av->failure, offsetof(struct lp_gpu_av_failure, words), words, LP_GPU_AV_WORDS);
      LLVMValueRef arguments[] = {
         av->failure,
         lanes,
         lp_build_const_int32(gallivm, (int)(row << (2 * LP_GPU_AV_WORDS) | forms)),
      };
      call(gallivm, av, offsetof(struct lp_gpu_av_functions, report),
           LLVMVoidTypeInContext(gallivm->context), arguments, ARRAY_SIZE(arguments));
   }
   end_rare_if(&failed);
}

/* Leaves the builder where it is if the value is no instruction. */
static void
position_after(LLVMBuilderRef builder, LLVMValueRef value)
{
   if (!LLVMIsAInstruction(value))
      return;

   LLVMValueRef next = LLVMGetNextInstruction(value);
   while (next && LLVMIsAPHINode(next))
      next = LLVMGetNextInstruction(next);
   LLVMPositionBuilder(builder, LLVMGetInstructionParent(value), next);
}

static bool
is_before(LLVMValueRef value, LLVMValueRef instr)
{
   if (!LLVMIsAInstruction(value))
      return false;

   LLVMBasicBlockRef home = LLVMGetInstructionParent(value);
   LLVMBasicBlockRef block = LLVMGetInstructionParent(instr);
   if (block != home) {
      while (block && block != home)
         block = LLVMGetPreviousBasicBlock(block);
      return block;
   }

   while (instr && instr != value)
      instr = LLVMGetPreviousInstruction(instr);
   return instr;
}

/* Stores a value where it is computed, so that this serves every site that has it.
 * That must not be before the shader: a control shader's coroutine has no frame there yet.
 */
static uint32_t
leave_word(struct gallivm_state *gallivm, struct lp_build_gpu_av *av, LLVMValueRef word)
{
   const uint32_t *known = _mesa_hash_table_u64_search(av->places, (uintptr_t)word);
   if (known)
      return *known;

   LLVMBasicBlockRef block = LLVMGetInsertBlock(gallivm->builder);
   const uint32_t place = av->word_count;
   av->word_count += is_vector(word) ? LLVMGetVectorSize(LLVMTypeOf(word)) : 1;

   position_after(gallivm->builder, is_before(word, av->record) ? av->record : word);
   store(gallivm, av->words, (int)(place * sizeof(uint32_t)), word);
   LLVMPositionBuilderAtEnd(gallivm->builder, block);

   if (LLVMIsAInstruction(word))
      _mesa_hash_table_u64_insert(av->places, (uintptr_t)word,
                                  ralloc_memdup(av->places, &place, sizeof(place)));
   return place;
}

static uint32_t
leave_lanes(struct gallivm_state *gallivm, struct lp_build_gpu_av *av, LLVMValueRef bad)
{
   if (!av->conditions)
      av->conditions = _mesa_hash_table_u64_create(NULL);

   const uint32_t *known = _mesa_hash_table_u64_search(av->conditions, (uintptr_t)bad);
   if (known)
      return *known;

   const uint32_t place = av->lanes_count++;
   LLVMValueRef lanes = is_vector(bad) ? lp_build_gpu_av_ballot(gallivm, av->mask, bad) : bad;
   store(gallivm, av->lanes, (int)place,
         LLVMBuildIntCast2(gallivm->builder, lanes, int_type(gallivm, 8), false, ""));

   _mesa_hash_table_u64_insert(av->conditions, (uintptr_t)bad,
                               ralloc_memdup(av->conditions, &place, sizeof(place)));
   return place;
}

/* Returns false if there is no room. */
static bool
defer(struct gallivm_state *gallivm, struct lp_build_gpu_av *av, LLVMValueRef bad, unsigned row,
      const LLVMValueRef words[LP_GPU_AV_WORDS])
{
   const int number = util_dynarray_num_elements(&av->deferred, struct lp_gpu_av_deferred);
   if (number == MAX_DEFERRED_SITES || av->word_count >= MAX_DEFERRED_WORDS)
      return false;

   if (!av->places)
      av->places = _mesa_hash_table_u64_create(NULL);
   struct lp_gpu_av_deferred *site =
      av->places ? util_dynarray_grow(&av->deferred, struct lp_gpu_av_deferred, 1) : NULL;
   if (!site)
      return false;

   if (!number) {
      av->lanes = on_stack(gallivm, 1);
      av->words = on_stack(gallivm, 1);
   }

   site->form = row << (2 * LP_GPU_AV_WORDS);
   for (unsigned i = 0; i < LP_GPU_AV_WORDS; i++) {
      if (LLVMIsAConstantInt(words[i])) {
         site->words[i] = LLVMConstIntGetZExtValue(words[i]);
      } else {
         site->words[i] = leave_word(gallivm, av, words[i]);
         site->form |= form_of(words[i]) << (2 * i);
      }
   }

   /* A select of the active lanes would make LLVM's CodeGenPrepare quadratic. */
   site->active = is_vector(bad) ? LP_GPU_AV_OWN_LANES : leave_word(gallivm, av, av->active);
   site->lanes = leave_lanes(gallivm, av, bad);
   return true;
}

void
lp_build_gpu_av_set_mask(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                         LLVMValueRef mask)
{
   _mesa_hash_table_u64_destroy(av->conditions);
   av->conditions = NULL;

   av->mask = mask;
   av->active = to_bits(gallivm, is_not_zero(gallivm, mask));
}

void
lp_build_gpu_av_report(struct gallivm_state *gallivm, struct lp_build_gpu_av *av, LLVMValueRef bad,
                       unsigned row, const LLVMValueRef words[LP_GPU_AV_WORDS], bool may_defer)
{
   /* A deferred site has a byte for its lanes. */
   if (may_defer && LLVMGetVectorSize(LLVMTypeOf(av->mask)) <= 8 &&
       ++av->deferrable > MIN_SITES_TO_DEFER && defer(gallivm, av, bad, row, words))
      return;

   LLVMValueRef lanes =
      is_vector(bad) ? lp_build_gpu_av_ballot(gallivm, av->mask, bad) : av->active;
   report_at_once(gallivm, av, is_vector(bad) ? is_not_zero(gallivm, lanes) : bad, lanes, row,
                  words);
}

#define PRINT_WORD_SIZE (LP_GPU_AV_MAX_LANES * (int)sizeof(uint32_t))

/* One place on the stack serves all prints, and grows to hold the longest. */
static LLVMValueRef
print_words(struct gallivm_state *gallivm, struct lp_build_gpu_av *av, int count)
{
   if (!av->print_words)
      av->print_words = on_stack(gallivm, PRINT_WORD_SIZE);

   const int size = count * PRINT_WORD_SIZE;
   if (size > LLVMConstIntGetSExtValue(LLVMGetOperand(av->print_words, 0)))
      LLVMSetOperand(av->print_words, 0, lp_build_const_int32(gallivm, size));
   return av->print_words;
}

void
lp_build_gpu_av_print_word(struct gallivm_state *gallivm, struct lp_build_gpu_av *av, int number,
                           LLVMValueRef vector)
{
   store(gallivm, print_words(gallivm, av, number + 1), number * PRINT_WORD_SIZE, vector);
}

void
lp_build_gpu_av_print(struct gallivm_state *gallivm, struct lp_build_gpu_av *av, LLVMValueRef mask,
                      int row, int count)
{
   LLVMValueRef arguments[] = {
      av->failure,
      to_bits(gallivm, is_not_zero(gallivm, mask)),
      lp_build_const_int32(gallivm, row),
      print_words(gallivm, av, count),
      lp_build_const_int32(gallivm, count),
   };
   call(gallivm, av, offsetof(struct lp_gpu_av_functions, print),
        LLVMVoidTypeInContext(gallivm->context), arguments, ARRAY_SIZE(arguments));
}

static void
report_deferred(struct gallivm_state *gallivm, const struct lp_build_gpu_av *av)
{
   LLVMBuilderRef builder = gallivm->builder;
   const int count = util_dynarray_num_elements(&av->deferred, struct lp_gpu_av_deferred);
   LLVMValueRef size = lp_build_const_int32(gallivm, ALIGN_POT(av->lanes_count, LANES_PER_TEST));

   LLVMSetOperand(av->lanes, 0, size);
   LLVMSetOperand(av->words, 0,
                  lp_build_const_int32(gallivm, (int)((av->word_count + 1) * sizeof(uint32_t))));

   /* A site in a branch that no lane takes leaves nothing. */
   LLVMBasicBlockRef block = LLVMGetInsertBlock(builder);
   position_after(builder, av->record);
   LLVMBuildMemSet(builder, av->lanes, LLVMConstNull(int_type(gallivm, 8)), size, sizeof(uint64_t));
   LLVMPositionBuilderAtEnd(builder, block);

   LLVMTypeRef type = LLVMVectorType(int_type(gallivm, 32), LANES_PER_TEST / sizeof(uint32_t));
   LLVMValueRef any = LLVMConstNull(type);
   for (int first = 0; first < (int)av->lanes_count; first += LANES_PER_TEST) {
      LLVMValueRef some = load(gallivm, av->lanes, first, type);
      LLVMSetAlignment(some, sizeof(uint64_t));
      any = LLVMBuildOr(builder, any, some, "");
   }

   LLVMValueRef bytes =
      LLVMConstStringInContext(gallivm->context, av->deferred.data, av->deferred.size, true);
   LLVMValueRef sites = LLVMAddGlobal(gallivm->module, LLVMTypeOf(bytes), "");
   LLVMSetInitializer(sites, bytes);
   LLVMSetLinkage(sites, LLVMPrivateLinkage);
   LLVMSetGlobalConstant(sites, true);
   LLVMSetAlignment(sites, sizeof(uint32_t));

   struct lp_build_if_state failed;
   lp_build_if(&failed, gallivm, is_not_zero(gallivm, to_bits(gallivm, is_not_zero(gallivm, any))));
   {
      LLVMValueRef arguments[] = { av->failure, sites, av->lanes,
                                   lp_build_const_int32(gallivm, count), av->words };
      call(gallivm, av, offsetof(struct lp_gpu_av_functions, report_deferred),
           LLVMVoidTypeInContext(gallivm->context), arguments, ARRAY_SIZE(arguments));
   }
   end_rare_if(&failed);
}

static void
add_counts(struct gallivm_state *gallivm, const struct lp_build_gpu_av *av)
{
   LLVMValueRef shards = load(gallivm, av->timer, 0, int_type(gallivm, 64));
   struct lp_build_if_state counted;

   lp_build_if(&counted, gallivm, is_not_zero(gallivm, shards));
   LLVMValueRef arguments[] = { pointer_to(gallivm, shards, 0, int_type(gallivm, 8)),
                                LLVMBuildLoad2(gallivm->builder, int_type(gallivm, 64),
                                               av->used_parts, ""),
                                lp_build_const_int32(gallivm, (int)av->counter_count) };
   call(gallivm, av, offsetof(struct lp_gpu_av_functions, add_counts),
        LLVMVoidTypeInContext(gallivm->context), arguments, ARRAY_SIZE(arguments));
   lp_build_endif(&counted);
}

void
lp_build_gpu_av_end(struct gallivm_state *gallivm, struct lp_build_gpu_av *av)
{
   if (av->deferred.size)
      report_deferred(gallivm, av);
   if (av->counters)
      add_counts(gallivm, av);

   util_dynarray_fini(&av->deferred);
   _mesa_hash_table_u64_destroy(av->places);
   _mesa_hash_table_u64_destroy(av->conditions);
}

static LLVMValueRef
call_find_outside(struct gallivm_state *gallivm, struct lp_build_gpu_av *av, LLVMValueRef lanes,
                  LLVMValueRef size, LLVMValueRef address)
{
   if (!av->query)
      av->query = on_stack(gallivm, sizeof(struct lp_gpu_av_query));

   store(gallivm, av->query, offsetof(struct lp_gpu_av_query, addresses), address);
   store(gallivm, av->query, offsetof(struct lp_gpu_av_query, sizes), size);

   LLVMValueRef arguments[] = {
      av->query,
      lanes,
      load_constant(gallivm, av, av->record, offsetof(struct gpu_av_record, address_table),
                    LLVMPointerType(int_type(gallivm, 8), 0)),
   };
   return call(gallivm, av, offsetof(struct lp_gpu_av_functions, find_outside),
               int_type(gallivm, 32), arguments, ARRAY_SIZE(arguments));
}

LLVMValueRef
lp_build_gpu_av_address_fits(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                             LLVMValueRef mask, LLVMValueRef size, LLVMValueRef address)
{
   LLVMBuilderRef builder = gallivm->builder;
   LLVMValueRef wanted = is_not_zero(gallivm, size), outside;

   /* A load from a uniform address runs even if no lane is active. */
   LLVMValueRef lanes = is_vector(size) ? lp_build_gpu_av_ballot(gallivm, mask, wanted)
                                        : LLVMBuildZExt(builder, wanted, LLVMTypeOf(size), "");

   if (LLVMIsConstant(size)) {
      outside = call_find_outside(gallivm, av, lanes, size, address);
   } else {
      /* Most such sizes are 0, because a wider look-up has passed. */
      LLVMValueRef result = lp_build_alloca(gallivm, int_type(gallivm, 32), "");
      struct lp_build_if_state needed;
      lp_build_if(&needed, gallivm, is_not_zero(gallivm, lanes));
      LLVMBuildStore(builder, call_find_outside(gallivm, av, lanes, size, address), result);
      end_rare_if(&needed);
      outside = LLVMBuildLoad2(builder, int_type(gallivm, 32), result, "");
   }

   const unsigned length = is_vector(size) ? LLVMGetVectorSize(LLVMTypeOf(size)) : 1;
   outside = LLVMBuildTrunc(builder, outside, int_type(gallivm, length), "");
   return LLVMBuildSelect(builder, LLVMBuildBitCast(builder, outside, LLVMTypeOf(wanted), ""),
                          LLVMConstNull(LLVMTypeOf(size)), size, "");
}

void
lp_build_gpu_av_add(struct gallivm_state *gallivm, LLVMValueRef mask, LLVMValueRef addresses,
                    LLVMValueRef values)
{
   LLVMBuilderRef builder = gallivm->builder;
   LLVMValueRef lanes = to_bits(gallivm, is_not_zero(gallivm, mask));

   struct lp_build_if_state any;
   lp_build_if(&any, gallivm, is_not_zero(gallivm, lanes));

   LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
   LLVMBasicBlockRef body = lp_build_insert_new_block(gallivm, "gpu_av_add");
   LLVMBuildBr(builder, body);
   LLVMPositionBuilderAtEnd(builder, body);

   LLVMValueRef left = LLVMBuildPhi(builder, LLVMTypeOf(lanes), "");
   LLVMValueRef lane = lp_build_intrinsic_binary(builder, "llvm.cttz.i32", LLVMTypeOf(lanes), left,
                                                 LLVMConstInt(int_type(gallivm, 1), 1, false));
   LLVMValueRef value = LLVMBuildExtractElement(builder, values, lane, "");
   LLVMValueRef address = LLVMBuildExtractElement(builder, addresses, lane, "");
   LLVMBuildAtomicRMW(builder, LLVMAtomicRMWBinOpAdd,
                      pointer_to(gallivm, address, 0, LLVMTypeOf(value)), value,
                      LLVMAtomicOrderingSequentiallyConsistent, false);

   LLVMValueRef rest = LLVMBuildAnd(
      builder, left, LLVMBuildSub(builder, left, lp_build_const_int32(gallivm, 1), ""), "");
   LLVMAddIncoming(left, (LLVMValueRef[]){ lanes, rest }, (LLVMBasicBlockRef[]){ before, body }, 2);

   LLVMBasicBlockRef after = lp_build_insert_new_block(gallivm, "");
   LLVMBuildCondBr(builder, is_not_zero(gallivm, rest), body, after);
   LLVMPositionBuilderAtEnd(builder, after);
   lp_build_endif(&any);
}

void
lp_build_gpu_av_begin_counts(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                             LLVMValueRef shards, unsigned counters)
{
   /* The copy of the shader that is not timed never gets here, and leaves it at 0. */
   av->timer = lp_build_alloca_undef(gallivm, int_type(gallivm, 64), "timer");
   LLVMBasicBlockRef block = LLVMGetInsertBlock(gallivm->builder);
   LLVMPositionBuilder(gallivm->builder, LLVMGetInstructionParent(av->timer),
                       LLVMGetNextInstruction(av->timer));
   store(gallivm, av->timer, 0, lp_build_const_int64(gallivm, 0));
   LLVMPositionBuilderAtEnd(gallivm->builder, block);
   store(gallivm, av->timer, 0, shards);

   av->used_parts = lp_build_alloca(gallivm, int_type(gallivm, 64), "used_parts");
   av->counters = lp_build_alloca_undef(gallivm, int_type(gallivm, 64), "counters");
   av->counter_count = counters;
   LLVMValueRef counters_address =
      call(gallivm, av, offsetof(struct lp_gpu_av_functions, find_counts), int_type(gallivm, 64),
           NULL, 0);
   LLVMBuildStore(gallivm->builder, counters_address, av->counters);
}

void
lp_build_gpu_av_count(struct gallivm_state *gallivm, const struct lp_build_gpu_av *av,
                      LLVMValueRef mask, LLVMValueRef condition, unsigned counter, unsigned amount)
{
   LLVMBuilderRef builder = gallivm->builder;
   LLVMTypeRef type = int_type(gallivm, 64);

   LLVMValueRef lanes =
      is_vector(condition)
         ? lp_build_gpu_av_ballot(gallivm, mask, condition)
         : LLVMBuildSelect(builder, condition, to_bits(gallivm, is_not_zero(gallivm, mask)),
                           lp_build_const_int32(gallivm, 0), "");
   LLVMValueRef times =
      amount ? lp_build_intrinsic_unary(builder, "llvm.ctpop.i32", LLVMTypeOf(lanes), lanes)
             : is_not_zero(gallivm, lanes);
   LLVMValueRef each =
      LLVMConstInt(type, amount ? amount : LLVMGetVectorSize(LLVMTypeOf(mask)), false);
   LLVMValueRef added = LLVMBuildMul(builder, LLVMBuildZExt(builder, times, type, ""), each, "");

   LLVMValueRef sum = pointer_to(gallivm, LLVMBuildLoad2(builder, type, av->counters, ""),
                                 (int)(counter * sizeof(uint64_t)), type);
   LLVMBuildStore(builder, LLVMBuildAdd(builder, LLVMBuildLoad2(builder, type, sum, ""), added, ""),
                  sum);

   LLVMValueRef part = LLVMConstInt(
      type, BITFIELD64_BIT(counter / lp_gpu_av_counts_in_part(av->counter_count)), false);
   LLVMValueRef used = LLVMBuildLoad2(builder, type, av->used_parts, "");
   LLVMBuildStore(builder, LLVMBuildOr(builder, used, part, ""), av->used_parts);
}

LLVMValueRef
lp_build_gpu_av_clock(struct gallivm_state *gallivm, const struct lp_build_gpu_av *av, bool fenced)
{
   return call(gallivm, av,
               fenced ? offsetof(struct lp_gpu_av_functions, read_fenced_clock)
                      : offsetof(struct lp_gpu_av_functions, read_clock),
               int_type(gallivm, 32), NULL, 0);
}

void
lp_build_gpu_av_pin(struct gallivm_state *gallivm, struct lp_build_gpu_av *av, LLVMValueRef value)
{
   if (!av->pinned)
      av->pinned = on_stack(gallivm, LP_GPU_AV_MAX_LANES * sizeof(uint64_t));

   LLVMValueRef write = LLVMBuildStore(gallivm->builder, value,
                                       pointer_to(gallivm, av->pinned, 0, LLVMTypeOf(value)));
   LLVMSetAlignment(write, 1);
   LLVMSetVolatile(write, true);
}
