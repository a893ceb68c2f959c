#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "andesite/gemm/operation.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::test {

// The lines of a file beside the tests' sources, without its comments.
inline std::vector<std::string> data_lines(const std::string& name) {
  const char* folder = std::getenv("ANDESITE_TEST_DATA");
  std::ifstream file(std::string(folder != nullptr ? folder : ".") + "/" + name);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with('#')) lines.push_back(line);
  }
  if (lines.empty()) throw std::runtime_error("ANDESITE_TEST_DATA has no " + name);
  return lines;
}

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// The message of the Error that `action` throws.
template <class Action>
std::string error_of(ErrorKind kind, Action action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    return error.what();
  }
  return "nothing was thrown";
}

// Dense matrices, with a C that is contiguous along N.
inline gemm::Problem dense_problem(const gemm::Signature& signature, std::int64_t m, std::int64_t n,
                                   std::int64_t k) {
  const bool a_along_k = signature.a_layout != gemm::Layout::mn_major;
  const bool b_along_k = signature.b_layout != gemm::Layout::mn_major;
  return {.m = m,
          .n = n,
          .k = k,
          .a = {signature.a, a_along_k ? k : 1, a_along_k ? 1 : m, m * k},
          .b = {signature.b, b_along_k ? 1 : n, b_along_k ? k : 1, k * n},
          .c = {DataType::f32, n, 1, m * n}};
}

}  // namespace andesite::detail::test
