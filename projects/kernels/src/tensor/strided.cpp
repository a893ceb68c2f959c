#include "andesite/tensor/strided.hpp"

#include <algorithm>

namespace andesite::detail {

std::string StridedTensor::describe() const {
  std::string sizes;
  std::string strides;
  for (int index = 0; index < rank; ++index) {
    sizes.append(index == 0 ? "" : " x ").append(std::to_string(axes[index].extent));
    strides.append(index == 0 ? "" : ", ").append(std::to_string(axes[index].stride));
  }
  return std::string(name) + " (" + sizes + " " + std::string(name_of(type)) + ", with strides " +
         strides + ")";
}

bool StridedTensor::is_same_as(const StridedTensor& other) const {
  return data == other.data && type == other.type &&
         std::ranges::equal(axes, other.axes, [](const Axis& own, const Axis& theirs) {
           return own.extent == 1 || own.stride == theirs.stride;
         });
}

}  // namespace andesite::detail
