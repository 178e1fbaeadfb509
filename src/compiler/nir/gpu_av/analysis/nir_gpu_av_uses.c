/* SPDX-License-Identifier: MIT */

/* Follows a value forward through ALU instructions, until anything else reads it.
 *
 * A stretch is code that an invocation runs either whole or not at all.  A value
 * is "sure" if its own stretch uses it on no condition.  Most are, and one walk
 * backwards finds them.  Only the others are followed one by one.
 */

#include "nir_gpu_av_uses.h"

#include "util/set.h"

struct facts {
   uint32_t stretch;
   nir_component_mask_t sure;
   /* In the real shader: the instruction itself or the next that it has, or else the block. */
   nir_instr *real;
   nir_block *real_block;
};

struct nir_gpu_av_uses {
   /* From each instruction and block of the copy to the real one, and back.  NULL without one. */
   struct hash_table *twins;
   struct set *exits;
   /* By index.  A block's end has an entry too, and 0 is what was added since. */
   struct facts *facts;
   uint32_t stretches;
};

static void *
twin(const struct nir_gpu_av_uses *uses, void *item)
{
   if (!uses->twins)
      return item;

   const struct hash_entry *entry = _mesa_hash_table_search(uses->twins, item);
   return entry ? entry->data : NULL;
}

static void
pair(struct nir_gpu_av_uses *uses, void *a, void *c)
{
   _mesa_hash_table_insert(uses->twins, a, c);
   _mesa_hash_table_insert(uses->twins, c, a);
}

/* Lowering the real shader's variables would erase bad accesses, and change what is invariant. */
static nir_function_impl *
copy_without_variables(struct nir_gpu_av_uses *uses, nir_function_impl *impl)
{
   nir_shader *shader = nir_shader_clone(uses, impl->function->shader);
   nir_function_impl *copy = nir_shader_get_entrypoint(shader);
   nir_block *other = nir_start_block(copy);
   uses->twins = _mesa_pointer_hash_table_create(uses);

   nir_foreach_block(block, impl) {
      nir_instr *next = nir_block_first_instr(other);
      nir_foreach_instr(instr, block) {
         pair(uses, instr, next);
         next = nir_instr_next(next);
      }
      pair(uses, block, other);
      other = nir_block_cf_tree_next(other);
   }

   nir_lower_global_vars_to_local(shader);
   nir_lower_vars_to_ssa(shader);
   return copy;
}

enum way_out {
   LEAVES_LOOP = 1 << 0,
   LEAVES_SHADER = 1 << 1,
};

static unsigned
number_block(struct nir_gpu_av_uses *uses, nir_block *block, uint32_t *stretch)
{
   unsigned ways = nir_block_ends_in_jump(block) ? LEAVES_LOOP : 0;

   nir_foreach_instr(instr, block) {
      uses->facts[instr->index].stretch = *stretch;
      if (_mesa_set_search(uses->exits, instr)) {
         ways |= LEAVES_SHADER;
         *stretch = ++uses->stretches;
      }
   }
   uses->facts[block->end_ip].stretch = *stretch;
   return ways;
}

/* Returns a set of enum way_out. */
static unsigned
number_stretches(struct nir_gpu_av_uses *uses, struct exec_list *list)
{
   uint32_t stretch = ++uses->stretches;
   unsigned ways = 0;

   foreach_list_typed(nir_cf_node, node, node, list) {
      unsigned inner = 0;
      if (node->type == nir_cf_node_block) {
         ways |= number_block(uses, nir_cf_node_as_block(node), &stretch);
      } else if (node->type == nir_cf_node_if) {
         inner = number_stretches(uses, &nir_cf_node_as_if(node)->then_list);
         inner |= number_stretches(uses, &nir_cf_node_as_if(node)->else_list);
      } else {
         inner = number_stretches(uses, &nir_cf_node_as_loop(node)->body);
         inner |= number_stretches(uses, &nir_cf_node_as_loop(node)->continue_list);
         inner &= LEAVES_SHADER;
      }

      if (inner)
         stretch = ++uses->stretches;
      ways |= inner;
   }
   return ways;
}

static nir_alu_instr *
alu_reader(const nir_src *src)
{
   return !nir_src_is_if(src) && nir_src_parent_instr(src)->type == nir_instr_type_alu
             ? nir_instr_as_alu(nir_src_parent_instr(src))
             : NULL;
}

static unsigned
operand_number(const nir_alu_instr *alu, const nir_src *src)
{
   return container_of(src, nir_alu_src, src) - alu->src;
}

/* The index at which a source is read, or 0 if only a check reads it. */
static uint32_t
read_at(nir_src *src)
{
   if (nir_src_is_if(src))
      return nir_cf_node_as_block(nir_cf_node_prev(&nir_src_parent_if(src)->cf_node))->end_ip;

   nir_instr *instr = nir_src_parent_instr(src);
   if (instr->type == nir_instr_type_phi)
      return container_of(src, nir_phi_src, src)->pred->end_ip;

   const bool is_marker = nir_gpu_av_is_marker(instr);
   return is_marker && !nir_gpu_av_is_print(instr) ? 0 : instr->index;
}

static nir_component_mask_t
components_read(nir_src *src)
{
   return nir_src_is_if(src) ? 1 : nir_src_components_read(src);
}

/* The components of the result that depend on one component of an operand. */
static nir_component_mask_t
components_fed(const nir_alu_instr *alu, unsigned operand, unsigned component)
{
   if (!(nir_alu_instr_src_read_mask(alu, operand) & BITFIELD_BIT(component)))
      return 0;
   if (nir_op_is_vec(alu->op))
      return BITFIELD_BIT(operand);
   if (nir_op_infos[alu->op].input_sizes[operand])
      return nir_component_mask(alu->def.num_components);

   nir_component_mask_t fed = 0;
   for (unsigned i = 0; i < alu->def.num_components; i++)
      fed |= (alu->src[operand].swizzle[i] == component) << i;
   return fed;
}

/* The operand that decides whether another matters, or -1.  && and || become iand and ior. */
static int
deciding_operand(const nir_alu_instr *alu, unsigned operand)
{
   if (alu->op == nir_op_bcsel)
      return operand ? 0 : -1;
   if (alu->def.bit_size == 1 && (alu->op == nir_op_iand || alu->op == nir_op_ior))
      return !operand;
   return -1;
}

static nir_component_mask_t
sure_components(const struct nir_gpu_av_uses *uses, nir_alu_instr *alu)
{
   nir_component_mask_t sure = 0;

   nir_foreach_use_including_if(src, &alu->def) {
      const struct facts *there = &uses->facts[read_at(src)];
      const nir_alu_instr *reader = alu_reader(src);
      if (there->stretch != uses->facts[alu->instr.index].stretch)
         continue;

      if (!reader) {
         sure |= components_read(src);
      } else if (deciding_operand(reader, operand_number(reader, src)) < 0) {
         for (unsigned i = 0; i < alu->def.num_components; i++)
            sure |= !!(components_fed(reader, operand_number(reader, src), i) & there->sure) << i;
      }
   }
   return sure;
}

static void
analyze_block(struct nir_gpu_av_uses *uses, nir_block *block)
{
   nir_instr *real = NULL;
   uses->facts[block->end_ip].real_block = twin(uses, block);

   nir_foreach_instr_reverse(instr, block) {
      struct facts *facts = &uses->facts[instr->index];
      nir_instr *own = twin(uses, instr);

      facts->real = real = own ? own : real;
      facts->real_block = uses->facts[block->end_ip].real_block;
      if (instr->type == nir_instr_type_alu)
         facts->sure = sure_components(uses, nir_instr_as_alu(instr));
   }
}

struct nir_gpu_av_uses *
nir_gpu_av_analyze_uses(struct nir_gpu_av_pass *pass, nir_function_impl *impl,
                        bool through_variables)
{
   struct nir_gpu_av_uses *uses = rzalloc(pass->mem_ctx, struct nir_gpu_av_uses);
   if (through_variables)
      impl = copy_without_variables(uses, impl);

   struct util_dynarray exits = nir_gpu_av_new_array(pass);
   uses->exits = _mesa_pointer_set_create(uses);
   nir_gpu_av_find_exits(impl, &exits);
   util_dynarray_foreach(&exits, struct nir_gpu_av_exit, exit)
      _mesa_set_add(uses->exits, exit->instr);
   nir_gpu_av_remove_exits(&exits);

   uses->facts = rzalloc_array(uses, struct facts, nir_index_instrs(impl));
   number_stretches(uses, &impl->body);
   nir_foreach_block_reverse(block, impl)
      analyze_block(uses, block);
   return uses;
}

/* Some conditions.  Equal lists are one node, so that the ways to a place can be compared. */
struct path {
   struct nir_gpu_av_consumer use;
   struct path *first_child, *next_sibling;
   /* The values that have been followed on these conditions, by index and component. */
   struct hash_table_u64 *followed;
};

struct search {
   const struct nir_gpu_av_uses *uses;
   void *mem_ctx;
   nir_instr *origin;

   unsigned count;
   struct nir_gpu_av_consumer *found;
   struct {
      const struct path *path;
      uint32_t stretch;
   } places[NIR_GPU_AV_MAX_CONSUMERS];
};

static nir_cursor
cursor_at(const struct facts *facts)
{
   return facts->real ? nir_before_instr(facts->real)
                      : nir_after_block_before_jump(facts->real_block);
}

static void
add_place(struct search *search, const struct path *path, uint32_t index)
{
   const struct facts *facts = &search->uses->facts[index];

   for (unsigned i = 0; i < search->count; i++) {
      const struct path *other = search->places[i].path;
      if (search->places[i].stretch == facts->stretch &&
          (other == path || !other->use.condition_count))
         return;
   }
   if (search->count == NIR_GPU_AV_MAX_CONSUMERS)
      return;

   search->places[search->count].path = path;
   search->places[search->count].stretch = facts->stretch;
   search->found[search->count] = path->use;
   search->found[search->count++].cursor = cursor_at(facts);
}

static bool
has_condition(const struct path *path, unsigned i, nir_scalar value, bool expected)
{
   return nir_scalar_equal(path->use.conditions[i].value, value) &&
          path->use.conditions[i].expected == expected;
}

static struct path *
add_condition(struct search *search, struct path *path, nir_scalar value, bool expected)
{
   const unsigned count = path->use.condition_count;
   for (unsigned i = 0; i < count; i++) {
      if (has_condition(path, i, value, expected))
         return path;
   }
   if (count == NIR_GPU_AV_MAX_CONDITIONS)
      return path;

   for (struct path *child = path->first_child; child; child = child->next_sibling) {
      if (has_condition(child, count, value, expected))
         return child;
   }

   struct path *child = ralloc(search->mem_ctx, struct path);
   *child = (struct path){ .use = path->use, .next_sibling = path->first_child };
   child->use.conditions[count].value = value;
   child->use.conditions[count].expected = expected;
   child->use.condition_count++;
   return path->first_child = child;
}

static bool
comes_from(nir_def *def, const nir_instr *origin, unsigned depth)
{
   const nir_alu_instr *alu = nir_def_is_alu(def) ? nir_def_as_alu(def) : NULL;
   if (!alu || !depth || alu->instr.index <= origin->index)
      return nir_def_instr(def) == origin;

   for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
      if (comes_from(alu->src[i].src.ssa, origin, depth - 1))
         return true;
   }
   return false;
}

/* The conditions on which an operand reaches one component of the result. */
static struct path *
pass_through(struct search *search, struct path *path, nir_alu_instr *alu, unsigned operand,
             unsigned component)
{
   /* In "s > 0 && s < 1", neither half excuses the other. */
   const int decider = deciding_operand(alu, operand);
   if (decider < 0 || comes_from(alu->src[decider].src.ssa, search->origin, 6))
      return path;

   nir_alu_instr *real = nir_instr_as_alu(twin(search->uses, &alu->instr));
   const nir_scalar value =
      nir_scalar_chase_alu_src(nir_get_scalar(&real->def, component), decider);
   return add_condition(search, path, value,
                        alu->op == nir_op_bcsel ? operand == 1 : alu->op == nir_op_iand);
}

static bool
is_new(struct search *search, struct path *path, const nir_alu_instr *alu, unsigned component)
{
   const uint64_t key = (uint64_t)alu->instr.index * NIR_MAX_VEC_COMPONENTS + component;
   if (!path->followed)
      path->followed = _mesa_hash_table_u64_create(search->mem_ctx);
   if (_mesa_hash_table_u64_search(path->followed, key))
      return false;

   _mesa_hash_table_u64_insert(path->followed, key, path);
   return true;
}

static void
follow(struct search *search, struct path *path, nir_alu_instr *alu, unsigned component)
{
   if (search->uses->facts[alu->instr.index].sure & BITFIELD_BIT(component)) {
      add_place(search, path, alu->instr.index + 1);
      return;
   }
   if (search->count == NIR_GPU_AV_MAX_CONSUMERS || !is_new(search, path, alu, component))
      return;

   nir_foreach_use_including_if(src, &alu->def) {
      nir_alu_instr *reader = alu_reader(src);
      if (!read_at(src))
         continue;

      if (reader) {
         const unsigned operand = operand_number(reader, src);
         u_foreach_bit(i, components_fed(reader, operand, component))
            follow(search, pass_through(search, path, reader, operand, i), reader, i);
      } else if (components_read(src) & BITFIELD_BIT(component)) {
         add_place(search, path, read_at(src));
      }
   }
}

unsigned
nir_gpu_av_find_uses(struct nir_gpu_av_uses *uses, nir_scalar value,
                     struct nir_gpu_av_consumer found[NIR_GPU_AV_MAX_CONSUMERS])
{
   struct path root = { 0 };
   struct search search = {
      .uses = uses,
      .mem_ctx = ralloc_context(NULL),
      .origin = twin(uses, nir_def_instr(value.def)),
      .found = found,
   };

   follow(&search, &root, nir_instr_as_alu(search.origin), value.comp);
   ralloc_free(search.mem_ctx);
   return search.count;
}
