#include "andesite/tensor/validation.hpp"

#include "../gemm/fail.hpp"

namespace andesite::detail::refuse_tensor {

using enum ErrorKind;
using gemm::fail;

void span(const std::string& tensor) {
  fail(invalid_argument, "{} spans more than any address space", tensor);
}

void self_overlap(const std::string& tensor) {
  fail(invalid_argument, "{} overlaps itself: two of its elements have one address", tensor);
}

void pointer(const std::string& tensor, const void* data, int element_bytes) {
  if (data == nullptr) fail(invalid_argument, "the pointer to {} is null", tensor);
  fail(invalid_argument, "the pointer to {} is {}, which is not a multiple of {}", tensor, data,
       element_bytes);
}

void stray_pointer(std::string_view name, const void* data) {
  fail(invalid_argument, "the pointer to {} is {}, but must be null: the problem has none", name,
       data);
}

void overlap(const std::string& output, const void* output_data, const std::string& input,
             const void* input_data, std::string_view ending) {
  fail(invalid_argument, "the output {} at {} overlaps the input {} at {}{}", output, output_data,
       input, input_data, ending);
}

void workspace(const std::string& tensor, const void* data, const void* workspace,
               std::size_t bytes) {
  fail(invalid_argument, "{} at {} overlaps the {} bytes of workspace at {}", tensor, data, bytes,
       workspace);
}

}  // namespace andesite::detail::refuse_tensor
