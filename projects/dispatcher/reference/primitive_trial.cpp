#include "andesite/reference/primitive_trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "andesite/precompiled/problem.hpp"
#include "andesite/targets/error.hpp"
#include "host_memory.hpp"

namespace andesite::detail::reference {
namespace {

using precompiled::bytes_of;
using precompiled::Type;

constexpr std::size_t guard_elements = 256;

std::string show(Type type, std::uint64_t bits) {
  return fmt::format("{} ({:#x})", decode(type, bits), bits);
}

}  // namespace

PrimitiveTrial::PrimitiveTrial(const PrimitiveProblem& problem, const PrimitiveInputs& inputs,
                               const Placement& placement)
    : problem_(problem), placement_(placement) {
  const auto input = [&](std::string_view name, const HostArray& array) {
    return place(name, &array, nullptr);
  };
  operands_.keys = input("keys", inputs.keys);
  operands_.flags = input("flags", inputs.flags);
  operands_.offsets = input("offsets", inputs.offsets);
  operands_.other_keys = input("other_keys", inputs.other_keys);
  operands_.other_values = input("other_values", inputs.other_values);

  PrimitiveOutputs outputs = expected_outputs(problem, inputs);
  if (placement.in_place && problem.offset_type != Type::none) {
    // What is in no segment stays as it was.
    for (std::size_t at = 0; at < outputs.values.bits.size(); ++at) {
      if (at >= inputs.offsets.bits.front() && at < inputs.offsets.bits.back()) continue;
      outputs.values.bits[at] = inputs.values.bits[at];
    }
  }
  operands_.keys_out = place("keys_out", nullptr, &outputs.keys);
  operands_.values_out =
      place("values_out", placement.in_place ? &inputs.values : nullptr, &outputs.values);
  operands_.values = placement.in_place ? operands_.values_out : input("values", inputs.values);
  operands_.indices_out = place("indices_out", nullptr, &outputs.indices);
  operands_.totals_out = place("totals_out", nullptr, &outputs.totals);
  operands_.count_out = place("count_out", nullptr, &outputs.count);
}

// An input has no `after`, and an output no `before`.
void* PrimitiveTrial::place(std::string_view name, const HostArray* before,
                            const HostArray* after) {
  const HostArray& last = after != nullptr ? *after : *before;
  if (last.bits.empty()) return nullptr;
  const std::size_t guard = after != nullptr ? guard_elements : 0;
  DeviceArray array{.name = name, .type = last.type, .first = guard + placement_.offset};
  const std::size_t length = array.first + last.bits.size() + guard;
  array.before.assign(length, guard_word(last.type));
  array.after = array.before;
  if (before != nullptr) std::ranges::copy(before->bits, &array.before[array.first]);
  std::ranges::copy(last.bits, &array.after[array.first]);
  array.memory = Buffer::allocate(length * bytes_of(last.type)).value();
  void* operand = static_cast<std::byte*>(array.memory.data()) + array.first * bytes_of(last.type);
  arrays_.push_back(std::move(array));
  return operand;
}

std::size_t PrimitiveTrial::bytes_moved() const {
  std::size_t bytes = 0;
  for (const DeviceArray& array : arrays_) {
    const std::size_t unmoved = array.name.ends_with("_out")
                                    ? std::ranges::count(array.after, guard_word(array.type))
                                    : array.first;
    bytes += (array.after.size() - unmoved) * bytes_of(array.type);
  }
  return bytes;
}

void PrimitiveTrial::upload() const {
  for (const DeviceArray& array : arrays_) {
    const std::size_t width = bytes_of(array.type);
    std::vector<std::byte> bytes(array.memory.size());
    for (std::size_t at = 0; at < array.before.size(); ++at) {
      std::memcpy(&bytes[at * width], &array.before[at], width);
    }
    copy_to_device(array.memory.data(), bytes.data(), bytes.size()).throw_if_failed();
  }
}

// Arithmetic may give any NaN, and a sum either zero.
bool PrimitiveTrial::is_as_good(Type type, std::uint64_t actual, std::uint64_t expected) const {
  const bool computed =
      problem_.algorithm == Algorithm::adjacent_difference ||
      (problem_.op != Operator::none && problem_.algorithm != Algorithm::arg_reduce);
  if (!computed || actual == guard_word(type) || expected == guard_word(type)) return false;
  if (std::isnan(decode(type, expected))) return std::isnan(decode(type, actual));
  return problem_.op == Operator::sum && decode(type, actual) == decode(type, expected);
}

Fault PrimitiveTrial::judge(const DeviceArray& array, andesite_stream stream) const {
  const std::size_t width = bytes_of(array.type);
  std::vector<std::byte> bytes(array.memory.size());
  copy_to_host(bytes.data(), array.memory.data(), bytes.size(), stream).throw_if_failed();
  for (std::size_t at = 0; at < array.after.size(); ++at) {
    std::uint64_t actual = 0;
    std::memcpy(&actual, &bytes[at * width], width);
    const std::uint64_t expected = array.after[at];
    if (actual == expected) continue;
    if (array.name == "values_out" && is_as_good(array.type, actual, expected)) continue;

    const std::string element =
        fmt::format("{}[{}]", array.name, static_cast<std::ptrdiff_t>(at - array.first));
    if (actual == array.before[at]) return element + " was not written";
    if (expected == array.before[at]) return element + " was overwritten";
    return fmt::format("{} is {} instead of {}", element, show(array.type, actual),
                       show(array.type, expected));
  }
  return std::nullopt;
}

Fault PrimitiveTrial::judge(andesite_stream stream) const {
  for (const DeviceArray& array : arrays_) {
    if (Fault fault = judge(array, stream)) return fault;
  }
  return std::nullopt;
}

Fault PrimitiveTrial::run(const PrimitivePlan& plan, andesite_stream stream) const {
  upload();
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  fill_memory(workspace.data(), 0xa7, workspace.size(), stream).throw_if_failed();
  plan.launch(operands_, workspace.as_workspace(), stream).throw_if_failed();
  return judge(stream);
}

void expect_room_for(const PrimitiveProblem& problem) {
  const int arrays = (problem.key_type != Type::none) + (problem.value_type != Type::none);
  const std::int64_t needed =
      80 * arrays * (problem.count + problem.other_count + problem.segments);
  expect_host_memory(static_cast<double>(needed), "items");
}

}  // namespace andesite::detail::reference
