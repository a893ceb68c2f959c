// What keeps the bits of a row the same, whatever M and the batch are.
#include "andesite/gemm/operation.hpp"

namespace andesite::detail::gemm {

// Layouts and the other sides of a tile only decide where a product is made. The Hopper loop goes
// along K from its start. The portable one begins with the last step, so the length of one matters.
bool Operation::sums_alike(const Spec& first, const Spec& second) {
  const auto arithmetic = [](const Spec& spec) {
    const Signature& signature = spec.signature;
    return std::tuple(signature.a, signature.b, signature.scaling, signature.precision,
                      spec.algorithm.loop);
  };
  if (arithmetic(first) != arithmetic(second)) return false;
  return first.algorithm.loop == Loop::hopper ||
         (first.algorithm.tile.k == second.algorithm.tile.k &&
          first.algorithm.instruction == second.algorithm.instruction);
}

// Strides may follow M, so none of the caller's is kept.
Problem Operation::typical_of(const Problem& problem) {
  constexpr std::int64_t size = 4096;
  constexpr std::int64_t blocks = size / scale_block;
  Problem typical{.m = size,
                  .n = size,
                  .k = size,
                  .a = {problem.a.type, size, 1},
                  .b = {problem.b.type, 1, size},
                  .c = {problem.c.type, size, 1},
                  .flags = problem.flags};
  typical.flags.unaligned_a = typical.flags.unaligned_b = false;
  const Oriented oriented = orient(problem);
  if (oriented.a.scale.kind == InputScale::Kind::blocks) typical.a_scale = {size, blocks, 1, size};
  if (oriented.b.scale.kind == InputScale::Kind::blocks) {
    typical.b_scale = {blocks, blocks, 1, blocks};
  }
  return typical;
}

}  // namespace andesite::detail::gemm
