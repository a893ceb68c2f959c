// The binary interfaces of hipBLASLt and cuBLASLt, which differ only in what this table has.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "andesite/targets/processor.hpp"

namespace andesite::detail::survey {

struct PeerInterface {
  const char* name;
  const char* prefix;  // of its functions
  std::array<const char*, 3> files;
  const char* root_variable;
  const char* usual_root;
  const char* library_folder;  // under a root

  bool version_takes_handle;
  int version_major_unit;  // and the minor version counts hundreds
  int oldest_version;

  int not_supported;  // a status
  int compute_f32;
  int transpose_a;                       // an attribute of a product
  int transposed;                        // and its value
  std::optional<int> reduction_schemes;  // a preference
  std::size_t algorithm_bytes;
};

// ROCm 6 has .so.0 and ROCm 7 has .so.1, and they agree in all of this. The compute types got their
// present numbers in the course of 0.6.
inline constexpr PeerInterface hipblaslt{
    .name = "hipBLASLt",
    .prefix = "hipblasLt",
    .files = {"libhipblaslt.so.1", "libhipblaslt.so.0", "libhipblaslt.so"},
    .root_variable = "ROCM_PATH",
    .usual_root = "/opt/rocm",
    .library_folder = "lib",
    .version_takes_handle = true,
    .version_major_unit = 100'000,
    .oldest_version = 700,
    .not_supported = 7,
    .compute_f32 = 2,
    .transpose_a = 0,
    .transposed = 112,
    .reduction_schemes = std::nullopt,
    .algorithm_bytes = 24};

inline constexpr PeerInterface cublaslt{
    .name = "cuBLASLt",
    .prefix = "cublasLt",
    .files = {"libcublasLt.so.13", "libcublasLt.so.12", "libcublasLt.so"},
    .root_variable = "CUDA_PATH",
    .usual_root = "/usr/local/cuda",
    .library_folder = "lib64",
    .version_takes_handle = false,
    .version_major_unit = 10'000,
    .oldest_version = 120'000,
    .not_supported = 15,
    .compute_f32 = 68,
    .transpose_a = 3,
    .transposed = 1,
    .reduction_schemes = 3,
    .algorithm_bytes = 64};

constexpr const PeerInterface& peer_interface_of(Vendor vendor) {
  return vendor == Vendor::amd ? hipblaslt : cublaslt;
}

// What the two share.
namespace lt {

inline constexpr int type_f32 = 0;
inline constexpr int type_bf16 = 14;
inline constexpr int max_workspace_bytes = 1;  // a preference
inline constexpr unsigned reduce_in_compute_type = 2;

// Follows the algorithm in each result of the heuristic.
struct ResultTail {
  std::size_t workspace_bytes;
  int status;
  float waves;
  std::array<int, 4> reserved;
};

}  // namespace lt
}  // namespace andesite::detail::survey
