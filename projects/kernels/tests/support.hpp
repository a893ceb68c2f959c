#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "andesite/gemm/operation.hpp"
#include "andesite/targets/error.hpp"
#include "choices.hpp"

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

}  // namespace andesite::detail::test
