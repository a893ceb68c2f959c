// Prints the source of the spec that its argument names, valid or not. With `--defaults TARGET` it
// names the kernels that the target's best-known GPU gets for fp16 at 4096³, one for each layout.
#include <cstdio>
#include <string_view>

#include "andesite/conv/operation.hpp"
#include "andesite/targets/known_gpu.hpp"
#include "choices.hpp"

namespace andesite::detail {
namespace {

std::string defaults_of(const Processor& processor) {
  const Machine machine{&processor, known_gpu_for(processor).compute_units};
  std::string names;
  for (const gemm::Layout a : {gemm::Layout::k_major, gemm::Layout::mn_major}) {
    for (const gemm::Layout b : {gemm::Layout::k_major, gemm::Layout::mn_major}) {
      const gemm::Signature signature{DataType::f16, DataType::f16, a, b};
      names += name_of(test::cheapest(test::dense_problem(signature, 4096, 4096, 4096), machine));
      names += '\n';
    }
  }
  return names;
}

std::string source_named(std::string_view name) {
  return operation_of(name) == conv::Spec::operation ? source_of(parse_name<conv::Spec>(name))
                                                     : source_of(parse_name<gemm::Spec>(name));
}

}  // namespace
}  // namespace andesite::detail

int main(int argc, char** argv) {
  using namespace andesite::detail;
  const bool wants_defaults = argc == 3 && std::string_view(argv[1]) == "--defaults";
  const Processor* processor = wants_defaults ? find_processor(argv[2]) : nullptr;
  if (argc != 2 && processor == nullptr) return 2;
  const std::string text = processor != nullptr ? defaults_of(*processor) : source_named(argv[1]);
  return std::fputs(text.c_str(), stdout) < 0 ? 1 : 0;
}
