#include "andesite/gemm/operation.hpp"
#include "andesite/gemm/repack/operation.hpp"

namespace andesite::detail::gemm::repack {
namespace {

DataType in_memory(const Signature& signature, DataType type) {
  return signature.source == Source::any_fp8 ? DataType::f8_e4m3 : type;
}

}  // namespace

std::vector<Spec> Operation::instances(const Processor& processor) {
  std::vector<Spec> specs{{8}, {16}, {32}, {64}};
  std::erase_if(specs, [&](const Spec& spec) { return !reader(spec, processor); });
  return specs;
}

// Of the kernels of one signature, the last has the smallest tile.
std::optional<gemm::Spec> Operation::reader(const Spec& spec, const Processor& processor) {
  std::optional<gemm::Spec> last;
  for (const gemm::Spec& candidate : gemm::Operation::instances(processor)) {
    const Signature& signature = candidate.signature;
    const Signature plain{.a = signature.a, .b = signature.b, .source = signature.source};
    if (signature == plain && 8 * size_of(in_memory(signature, signature.a)) == spec.bits) {
      last = candidate;
    }
  }
  return last;
}

std::vector<Problem> Operation::probes(const gemm::Spec& reader) {
  const DataType a = in_memory(reader.signature, reader.signature.a);
  const DataType b = in_memory(reader.signature, reader.signature.b);
  const Matrix c{sum_type_of(a), 40, 1, 1600};
  std::vector<Problem> probes{
      // Both along K, over several workgroups, and one element into a chunk.
      {35, 37, 129, 2, {a, 139, 1, 5001}, {b, 1, 141, 5303}, c},
      // Both across the lines, with half a band of zeros.
      {35, 37, 33, 2, {a, 1, 37, 1301}, {b, 39, 1, 0}, c},
      // B alone, backwards and with gaps.
      {3, 5, 16, 1, {a, 16, 1, 0}, {b, -2, 35, 0}, c}};
  // Across the lines by words.
  if (size_of(a) == 1) probes.push_back({36, 20, 33, 2, {a, 1, 36, 1300}, {b, 28, 1, 0}, c});
  return probes;
}

}  // namespace andesite::detail::gemm::repack
