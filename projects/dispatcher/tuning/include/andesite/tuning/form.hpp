// What tuning knows of one operation. Its *form* is all that an entry of the record must agree in
// with a problem, and has these members:
//
//   Problem, traits        the operation's problems, and its names
//   read, write            a shape as the `problem` of an entry, without what has its default
//   text                   a shape on one line, for people
//   read_call, write_call  a whole problem as the `problem` of a line of the call log
//   has_sums               whether a problem has anything to tune
//   shrink                 gives a problem a smaller size, on the same strides
//
// shape.hpp lists the forms. The record, the log and the tuner's sessions know no operation.
#pragma once

#include <cstdint>
#include <string_view>

#include "andesite/files/json.hpp"

namespace andesite::detail::tuning {

struct Shape;

// One size of a problem changes from call to call, so an entry serves a range of it.
struct OperationTraits {
  std::string_view operation;
  std::string_view least_key;   // of the least size that an entry serves
  std::string_view size_label;  // in messages
  std::int64_t step = 1;        // sizes within one step make the same tiles

  [[nodiscard]] constexpr std::int64_t steps_of(std::int64_t size) const {
    return size / step + (size % step != 0 ? 1 : 0);
  }
};

}  // namespace andesite::detail::tuning
