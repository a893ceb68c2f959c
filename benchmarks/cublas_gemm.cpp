#include "cublas_gemm.hpp"

#include <algorithm>
#include <cstdint>

namespace andesite::detail::benchmarks {
namespace {

constexpr std::size_t workspace_bytes = std::size_t{64} << 20;
constexpr int max_proposals = 16;
constexpr int tuning_rounds = 9;

}  // namespace

// cuBLAS is column-major, so it sees our matrices transposed and computes C' = B' A'.
CublasGemm::CublasGemm(const GemmData& data, const Stopwatch& stopwatch)
    : data_(data),
      handle_(create<decltype(handle_)>(cublasLtCreate)),
      product_(
          create<decltype(product_)>(cublasLtMatmulDescCreate, CUBLAS_COMPUTE_32F, CUDA_R_32F)),
      workspace_(allocate(workspace_bytes)) {
  const auto [m, n, k] = data.shape();
  a_ = create<Layout>(cublasLtMatrixLayoutCreate, CUDA_R_16BF, k, m, k);
  b_ = create<Layout>(cublasLtMatrixLayoutCreate, CUDA_R_16BF, k, n, k);
  c_ = create<Layout>(cublasLtMatrixLayoutCreate, CUDA_R_16BF, n, m, n);
  const cublasOperation_t transpose = CUBLAS_OP_T;
  require(cublasLtMatmulDescSetAttribute(product_.get(), CUBLASLT_MATMUL_DESC_TRANSA, &transpose,
                                         sizeof(transpose)));

  const std::vector<cublasLtMatmulHeuristicResult_t> proposed = proposals();
  std::vector<Contender> contenders;
  contenders.reserve(proposed.size());
  for (const auto& proposal : proposed) contenders.emplace_back([&] { launch(proposal.algo); });
  const std::vector<double> seconds = stopwatch.race(contenders, tuning_rounds);
  best_ = proposed[std::min_element(seconds.begin(), seconds.end()) - seconds.begin()].algo;
}

std::vector<cublasLtMatmulHeuristicResult_t> CublasGemm::proposals() const {
  using Preference = Owner<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy>;
  const auto preference = create<Preference>(cublasLtMatmulPreferenceCreate);
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    require(
        cublasLtMatmulPreferenceSetAttribute(preference.get(), attribute, &value, sizeof(value)));
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{workspace_bytes});
  // It may split K, but like us it must keep the partial sums in f32.
  prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
         std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});

  std::vector<cublasLtMatmulHeuristicResult_t> proposed(max_proposals);
  int count = 0;
  require(cublasLtMatmulAlgoGetHeuristic(handle_.get(), product_.get(), b_.get(), a_.get(),
                                         c_.get(), c_.get(), preference.get(), max_proposals,
                                         proposed.data(), &count));
  if (count == 0) throw std::runtime_error("cuBLASLt proposes no algorithm for this shape");
  proposed.resize(count);
  return proposed;
}

void CublasGemm::launch(const cublasLtMatmulAlgo_t& algorithm) const {
  const float alpha = 1;
  const float beta = 0;
  require(cublasLtMatmul(handle_.get(), product_.get(), &alpha, data_.b(), b_.get(), data_.a(),
                         a_.get(), &beta, data_.c(), c_.get(), data_.c(), c_.get(), &algorithm,
                         workspace_.get(), workspace_bytes, nullptr));
}

}  // namespace andesite::detail::benchmarks
