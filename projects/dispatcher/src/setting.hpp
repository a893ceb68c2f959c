// The GPU and the pack that an explanation is for: the current device's, or any target's.
#pragma once

#include <optional>
#include <string>

#include "device.hpp"

namespace andesite::detail::dispatch {

// Far more than any GPU has, and few enough for the estimates to count in 32 bits.
inline constexpr int max_compute_units = 1 << 16;

struct Setting {
  runtime::Manifest manifest;
  bool is_installed = true;  // or else `manifest` is what a build would make
  Machine machine{};
  std::optional<std::string> assumed_gpu{};  // whose compute units these are
  Device* device = nullptr;                  // unless a target was named

  // The arguments are those of andesite_gemm_explain().
  [[nodiscard]] static Setting of(const char* target, int compute_units);

  // Why a kernel that the pack lacks could not be had.
  [[nodiscard]] Refusal why_unavailable(const std::string& name, Basis basis,
                                        jit::Compiling compiling) const;
};

}  // namespace andesite::detail::dispatch
