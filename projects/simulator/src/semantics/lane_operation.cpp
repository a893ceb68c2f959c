#include "semantics/lane_operation.hpp"

#include <algorithm>

namespace andesite::detail::sim {

LaneOperation LaneOperation::typed(Type new_result, std::initializer_list<Type> new_sources) const {
  LaneOperation copy = *this;
  copy.result = new_result;
  std::ranges::copy(new_sources, copy.sources.begin());
  return copy;
}

LaneOperation LaneOperation::as(Type type) const {
  const auto replace = [&](Type old) { return old == Type::b32 || old == Type::f32 ? type : old; };
  LaneOperation copy = *this;
  copy.result = replace(result);
  std::ranges::transform(sources, copy.sources.begin(), replace);
  return copy.keeping_half(arity >= 3);
}

LaneOperation LaneOperation::keeping_half(bool keeps) const {
  LaneOperation copy = *this;
  copy.keeps_half_on_gfx9 = keeps;
  return copy;
}

LaneOperation LaneOperation::ignoring(u32 mode_bits) const {
  LaneOperation copy = *this;
  copy.ignored_mode |= mode_bits;
  return copy;
}

}  // namespace andesite::detail::sim
