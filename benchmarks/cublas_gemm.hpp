// The peer: cuBLASLt, with the fastest of the algorithms that its heuristics propose.
#pragma once

#include <cublasLt.h>

#include "cuda.hpp"
#include "gemm_data.hpp"
#include "stopwatch.hpp"

namespace andesite::detail::benchmarks {

class CublasGemm {
 public:
  // Tunes with the stopwatch that will later time it. `data` must outlive this object.
  CublasGemm(const GemmData& data, const Stopwatch& stopwatch);

  void launch() const { launch(best_); }

 private:
  using Layout = Owner<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

  [[nodiscard]] std::vector<cublasLtMatmulHeuristicResult_t> proposals() const;
  void launch(const cublasLtMatmulAlgo_t& algorithm) const;

  const GemmData& data_;
  Owner<cublasLtHandle_t, cublasLtDestroy> handle_;
  Owner<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> product_;
  Layout a_;
  Layout b_;
  Layout c_;
  DeviceMemory workspace_;
  cublasLtMatmulAlgo_t best_{};
};

}  // namespace andesite::detail::benchmarks
