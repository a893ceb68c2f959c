#include "cases.hpp"

#include <fmt/format.h>

namespace andesite::detail::survey {
namespace {

cli::BenchRequest product(int m, int n, int k) { return {.m = m, .n = n, .k = k}; }

Case plain_gemm(int m, int n, int k) {
  return {.name = fmt::format("gemm bf16 {}x{}x{}", m, n, k),
          .request = product(m, n, k),
          .has_peer = true};
}

Case scaled_gemm(Fp8Encoding encoding, int m, int n, int k) {
  cli::BenchRequest request = product(m, n, k);
  request.type = encoding == Fp8Encoding::fnuz ? "f8_e4m3_fnuz" : "f8_e4m3";
  request.a_scale = request.b_scale = "line";
  Case scaled{fmt::format("gemm fp8 {}x{}x{}", m, n, k), request};
  if (encoding == Fp8Encoding::none) scaled.skipped = "the card has no fp8 instructions";
  return scaled;
}

Case grouped_gemm(int groups, int m, int n, int k) {
  cli::BenchRequest request = product(groups * m, n, k);
  request.groups = groups;
  return {fmt::format("gemm bf16 {} groups of {}x{}x{}", groups, m, n, k), request};
}

Case convolution(const char* direction, int batch, int channels, int size) {
  return {fmt::format("conv {} 3x3 on {}x{}x{}x{}", direction, batch, channels, size, size),
          cli::ConvRequest{.direction = direction,
                           .batch = batch,
                           .in_channels = channels,
                           .out_channels = channels,
                           .input = fmt::format("{}x{}", size, size),
                           .filter = "3",
                           .padding = "same"}};
}

Case prefill(int batch, int length, int heads) {
  return {fmt::format("attention {}x{}, {} heads", batch, length, heads),
          cli::AttentionRequest{.batch = batch,
                                .queries = std::to_string(length),
                                .heads = heads,
                                .cache = {.heads = heads / 4, .k_dim = 128}}};
}

Case primitive(const char* algorithm, int count_bits) {
  return {.name = fmt::format("{} 2^{} i32", algorithm, count_bits),
          .request = cli::BenchRequest{.operation = algorithm, .count = 1 << count_bits},
          .is_tuned = false};
}

}  // namespace

std::vector<Case> cases_for(const Processor& processor, bool simulated) {
  if (simulated) {
    return {plain_gemm(12, 40, 24),     scaled_gemm(processor.fp8, 12, 16, 32),
            grouped_gemm(2, 6, 16, 16), convolution("forward", 1, 8, 4),
            prefill(1, 8, 4),           primitive("reduce", 10)};
  }
  return {plain_gemm(1024, 1024, 1024),
          plain_gemm(2048, 2048, 2048),
          plain_gemm(4096, 4096, 4096),
          plain_gemm(8192, 8192, 8192),
          plain_gemm(4000, 4000, 4000),
          plain_gemm(4096, 14336, 4096),
          plain_gemm(4096, 4096, 14336),
          plain_gemm(16, 8192, 8192),
          plain_gemm(128, 14336, 4096),
          plain_gemm(8192, 72, 4096),
          plain_gemm(4095, 4097, 4099),
          scaled_gemm(processor.fp8, 4096, 4096, 4096),
          scaled_gemm(processor.fp8, 8192, 8192, 8192),
          scaled_gemm(processor.fp8, 128, 14336, 4096),
          grouped_gemm(8, 1024, 14336, 4096),
          convolution("forward", 128, 64, 56),
          convolution("forward", 128, 256, 14),
          convolution("backward_data", 128, 256, 14),
          convolution("backward_weight", 128, 256, 14),
          prefill(16, 1024, 32),
          prefill(4, 4096, 32),
          primitive("reduce", 24),
          primitive("inclusive_scan", 24),
          primitive("select", 24),
          primitive("sort", 24)};
}

}  // namespace andesite::detail::survey
