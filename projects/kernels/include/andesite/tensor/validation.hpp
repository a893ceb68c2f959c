// The rules for any operand in device memory. Each throws Error(invalid_argument), and allocates
// only then.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "andesite/tensor/footprint.hpp"

namespace andesite::detail {

// `describe()` gives its name, sizes, type and strides.
template <class Tensor>
concept DescribedTensor = requires(const Tensor& tensor) {
  { tensor.footprint() } -> std::convertible_to<Footprint>;
  { tensor.data } -> std::convertible_to<const void*>;
  { tensor.describe() } -> std::same_as<std::string>;
};

namespace refuse_tensor {
[[noreturn]] void span(const std::string& tensor);
[[noreturn]] void self_overlap(const std::string& tensor);
[[noreturn]] void pointer(const std::string& tensor, const void* data, int element_bytes);
[[noreturn]] void stray_pointer(std::string_view name, const void* data);
[[noreturn]] void overlap(const std::string& output, const void* output_data,
                          const std::string& input, const void* input_data,
                          std::string_view ending);
[[noreturn]] void workspace(const std::string& tensor, const void* data, const void* workspace,
                            std::size_t bytes);
}  // namespace refuse_tensor

// Could any memory hold it? The other rules presume so.
void validate_span(const DescribedTensor auto& tensor) {
  if (!tensor.footprint().is_addressable()) refuse_tensor::span(tensor.describe());
}

void validate_as_output(const DescribedTensor auto& tensor) {
  if (overlaps_itself(tensor.footprint())) refuse_tensor::self_overlap(tensor.describe());
}

void validate_pointer(const DescribedTensor auto& tensor) {
  const Footprint footprint = tensor.footprint();
  const auto address = reinterpret_cast<std::uintptr_t>(tensor.data);
  if (footprint.is_empty() || (address != 0 && address % footprint.element_bytes == 0)) return;
  refuse_tensor::pointer(tensor.describe(), tensor.data, footprint.element_bytes);
}

// A pointer to a tensor that the problem lacks shows that the caller thinks it has one.
inline void validate_absent(std::string_view name, const void* data) {
  if (data != nullptr) refuse_tensor::stray_pointer(name, data);
}

// `ending` continues the message.
void validate_apart(const DescribedTensor auto& output, const DescribedTensor auto& input,
                    std::string_view ending = "") {
  if (!overlap(input.footprint(), input.data, output.footprint(), output.data)) return;
  refuse_tensor::overlap(output.describe(), output.data, input.describe(), input.data, ending);
}

void validate_apart(const DescribedTensor auto& tensor, const void* workspace, std::size_t bytes) {
  const Footprint used{1, {{{static_cast<std::int64_t>(bytes), 1}}}};
  if (!overlap(tensor.footprint(), tensor.data, used, workspace)) return;
  refuse_tensor::workspace(tensor.describe(), tensor.data, workspace, bytes);
}

}  // namespace andesite::detail
