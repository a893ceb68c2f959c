// A case calls one of rocPRIM's device algorithms, and compares with the host's standard library.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <numeric>
#include <random>

#include "program.hpp"
// rocPRIM 5.3 needs <cstring> before it.
#include <rocprim/rocprim.hpp>

inline std::map<std::string, void (*)()> cases;

#define CASE(name)                                                         \
  static void case_##name();                                               \
  static const bool has_##name = cases.emplace(#name, case_##name).second; \
  static void case_##name()

/// Asks an algorithm for the size of its temporary storage, and runs it with that and `spare` more.
template <class Call>
void with_storage(Call call, std::size_t spare = 0) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  const Buffer<char> storage(bytes + spare);
  check(call(storage.data(), bytes));
  check(hipDeviceSynchronize());
}

#define STORAGE_CALL(algorithm, ...) \
  [&](void* storage, std::size_t& bytes) { return rocprim::algorithm(storage, bytes, __VA_ARGS__); }
#define RUN(algorithm, ...) with_storage(STORAGE_CALL(algorithm, __VA_ARGS__))

/// One item, part of a wave, and several workgroups of which the last is partly filled.
inline constexpr std::size_t sizes[] = {1, 45, 13001};

inline std::mt19937_64 engine(1);

/// Whole numbers, so that sums of floats are exact in any order.
template <class T>
std::vector<T> draw(std::size_t size, std::int64_t least, std::int64_t most) {
  std::vector<T> values(size);
  for (T& value : values)
    value = static_cast<T>(least + std::int64_t(engine() % (most - least + 1)));
  return values;
}

/// Keys in runs, which are mostly short, and sometimes longer than a workgroup's share.
template <class T>
std::vector<T> draw_runs(std::size_t size) {
  std::vector<T> keys;
  for (int run = 0; keys.size() < size; ++run) {
    keys.insert(keys.end(), run % 700 == 699 ? 4500 : 1 + (engine() % 4),
                static_cast<T>(run % 101));
  }
  keys.resize(size);
  return keys;
}

/// Where each run starts, and then the size.
template <class T>
std::vector<unsigned> starts_of(const std::vector<T>& keys) {
  std::vector<unsigned> starts;
  for (unsigned i = 0; i <= keys.size(); ++i) {
    if (i == 0 || i == keys.size() || keys[i] != keys[i - 1]) starts.push_back(i);
  }
  return starts;
}

/// Segments that are empty, or fit part of a wave, a workgroup, or only several of its rounds.
inline const std::vector<unsigned> segment_offsets = {0, 1, 1, 20, 120, 700, 700, 7001};

template <class T>
void expect(const Buffer<T>& buffer, const std::vector<T>& expected, int line = __builtin_LINE()) {
  const std::vector<T> actual = buffer.read();
  const auto wrong = std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end());
  if (wrong.first == actual.end() && wrong.second == expected.end()) return;
  fail("line " + std::to_string(line) + ": item " + std::to_string(wrong.first - actual.begin()) +
       " of " + std::to_string(expected.size()) + " is wrong");
}
