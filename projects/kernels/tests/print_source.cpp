// Prints the source of the spec that its argument names, valid or not.
#include <cstdio>

#include "andesite/conv/operation.hpp"
#include "andesite/gemm/operation.hpp"

int main(int argc, char** argv) {
  using namespace andesite::detail;
  if (argc != 2) return 2;
  const std::string source = operation_of(argv[1]) == conv::Spec::operation
                                 ? source_of(parse_name<conv::Spec>(argv[1]))
                                 : source_of(parse_name<gemm::Spec>(argv[1]));
  return std::fputs(source.c_str(), stdout) < 0 ? 1 : 0;
}
