#include "attention_structs.hpp"

#include <string>

#include "andesite/targets/error.hpp"
#include "boundary.hpp"
#include "gemm_structs.hpp"

namespace andesite::detail::dispatch {
namespace {

static_assert(static_cast<int>(attention::Layout::vectorized) == ANDESITE_KV_VECTORIZED);
static_assert(static_cast<int>(attention::TableKind::indptr) == ANDESITE_PAGE_TABLE_INDPTR);
static_assert(static_cast<int>(attention::Diagonal::top_left) == ANDESITE_DIAGONAL_TOP_LEFT);

// Its type and `reserved` follow a matrix's rules.
attention::Tensor read_tensor(const andesite_attention_tensor& tensor, const char* name) {
  return {read_matrix({tensor.type, tensor.reserved, 0, 0, 0}, name).type,
          std::to_array(tensor.strides)};
}

// Strides without a type show that the caller thinks it is present.
attention::OptionalTensor read_optional(const andesite_attention_tensor& tensor, const char* name) {
  if (tensor.type == ANDESITE_TYPE_NONE && tensor.reserved == 0 &&
      std::to_array(tensor.strides) == attention::PerIndex{}) {
    return std::nullopt;
  }
  return read_tensor(tensor, name);
}

// Three structs start with an enumerator and `reserved`.
template <class Enum>
Enum read_kind(std::uint32_t number, std::uint32_t reserved, const char* member,
               const char* owner) {
  if (reserved != 0) {
    throw Error(ErrorKind::invalid_argument,
                std::string("`reserved` of the ") + owner + " must be 0");
  }
  if (number < enumerator_names(Enum{}).size()) return static_cast<Enum>(number);
  throw Error(ErrorKind::unsupported, std::string("`") + member + "` of the " + owner + " is " +
                                          std::to_string(number) +
                                          ", which means nothing to this version");
}

attention::KvCache read_cache(const andesite_kv_cache& cache) {
  return {.layout = read_kind<attention::Layout>(cache.layout, cache.reserved, "layout", "cache"),
          .pages = cache.pages,
          .page_size = cache.page_size,
          .heads = cache.heads,
          .k_dim = cache.k_dim,
          .v_dim = cache.v_dim,
          .k = read_tensor(cache.k, "k"),
          .v = read_tensor(cache.v, "v"),
          .k_descale = read_optional(cache.k_descale, "k_descale"),
          .v_descale = read_optional(cache.v_descale, "v_descale")};
}

}  // namespace

attention::Problem read_problem(const andesite_attention_problem* given) {
  const andesite_attention_problem problem = read_struct(given, "problem");
  const andesite_page_table& table = problem.table;
  const andesite_attention_mask& mask = problem.mask;
  return {.batch = problem.batch,
          .tokens = problem.tokens,
          .heads = problem.heads,
          .q = read_tensor(problem.q, "q"),
          .out = read_tensor(problem.out, "out"),
          .cache = read_cache(problem.cache),
          .table = {read_kind<attention::TableKind>(table.kind, table.reserved, "kind", "table"),
                    table.entries, table.row_stride},
          .mask = {read_kind<attention::Diagonal>(mask.diagonal, mask.reserved, "diagonal", "mask"),
                   mask.left, mask.right, mask.sink_keys},
          .scale = problem.scale,
          .soft_cap = problem.soft_cap,
          .q_descale = read_optional(problem.q_descale, "q_descale"),
          .bias = read_optional(problem.bias, "bias"),
          .bias_keys = problem.bias_keys,
          .sinks = read_optional(problem.sinks, "sinks"),
          .lse = read_optional(problem.lse, "lse")};
}

attention::Operands read_operands(const andesite_attention_operands* given) {
  const andesite_attention_operands operands = read_struct(given, "operands");
  return {.q = operands.q,
          .k = operands.k,
          .v = operands.v,
          .out = operands.out,
          .q_offsets = operands.q_offsets,
          .page_indices = operands.page_indices,
          .kv_lens = operands.kv_lens,
          .kv_indptr = operands.kv_indptr,
          .last_page_lens = operands.last_page_lens,
          .q_descale = operands.q_descale,
          .k_descale = operands.k_descale,
          .v_descale = operands.v_descale,
          .bias = operands.bias,
          .sinks = operands.sinks,
          .lse = operands.lse};
}

attention::append::Problem read_problem(const andesite_append_kv_problem* given) {
  const andesite_append_kv_problem problem = read_struct(given, "problem");
  return {problem.tokens, read_tensor(problem.new_k, "new_k"), read_tensor(problem.new_v, "new_v"),
          read_tensor(problem.slots, "slots"), read_cache(problem.cache)};
}

attention::append::Operands read_operands(const andesite_append_kv_operands* given) {
  const andesite_append_kv_operands operands = read_struct(given, "operands");
  return {operands.new_k, operands.new_v,     operands.slots,    operands.k,
          operands.v,     operands.k_descale, operands.v_descale};
}

}  // namespace andesite::detail::dispatch
