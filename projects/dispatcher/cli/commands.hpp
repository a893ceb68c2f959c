// The commands. GPU work goes through libandesite's public interface, as a user's would.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "reports.hpp"

namespace andesite::detail::cli {

struct BenchRequest {
  // Sizes that are not given suit the device: a simulator is far slower than a GPU.
  std::optional<std::int64_t> m;
  std::optional<std::int64_t> n;
  std::optional<std::int64_t> k;
  std::int64_t batch = 1;
  std::string type = "bf16";
  std::optional<std::string> out_type;
  std::string layout = "rcr";
  std::optional<std::string> kernel;
  std::optional<int> repeats;
};

[[nodiscard]] InfoReport info();
[[nodiscard]] ListReport list(const std::optional<std::string>& target, int device);
[[nodiscard]] DescribeReport describe(const std::string& name,
                                      const std::optional<std::string>& target);
[[nodiscard]] VerifyReport verify(int device);
[[nodiscard]] BenchReport bench(const BenchRequest& request, int device);

// Makes the device current.
[[nodiscard]] Gpu use_gpu(int index);

}  // namespace andesite::detail::cli
