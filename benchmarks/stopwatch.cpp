#include "stopwatch.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace andesite::detail::benchmarks {
namespace {

constexpr int ballast_caches = 5;

using Event = Owner<cudaEvent_t, cudaEventDestroy>;

struct Lap {
  Event start = create<Event>(cudaEventCreate);
  Event stop = create<Event>(cudaEventCreate);
};

double median_seconds(const std::vector<Lap>& laps) {
  std::vector<float> milliseconds(laps.size());
  for (std::size_t lap = 0; lap < laps.size(); ++lap) {
    require(cudaEventElapsedTime(&milliseconds[lap], laps[lap].start.get(), laps[lap].stop.get()));
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  return (milliseconds[(laps.size() - 1) / 2] + milliseconds[laps.size() / 2]) / 2 * 1e-3;
}

}  // namespace

Stopwatch::Stopwatch() : blas_(create<decltype(blas_)>(cublasCreate)) {
  int cache_bytes = 0;
  require(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0));
  ballast_floats_ = cache_bytes / static_cast<int>(sizeof(float)) * ballast_caches;
  ballast_ = allocate(ballast_floats_ * sizeof(float));
  sum_ = allocate(sizeof(float));
  require(cudaMemset(ballast_.get(), 0, ballast_floats_ * sizeof(float)));
  require(cublasSetPointerMode(blas_.get(), CUBLAS_POINTER_MODE_DEVICE));
}

// Reading leaves the cache clean; after a fill, the timed launch would pay for the write-backs.
// It also keeps the card busy while the host enqueues that launch, so no host time is measured.
void Stopwatch::evict_cache() const {
  require(cublasSasum(blas_.get(), ballast_floats_, static_cast<const float*>(ballast_.get()), 1,
                      static_cast<float*>(sum_.get())));
}

std::vector<double> Stopwatch::race(const std::vector<Contender>& contenders, int rounds,
                                    int warm_up_rounds) const {
  std::vector<std::vector<Lap>> laps(contenders.size());
  for (std::vector<Lap>& own : laps) own.resize(rounds);
  std::vector<std::size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): runs should be repeatable

  for (int round = -warm_up_rounds; round < rounds; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (const std::size_t index : order) {
      const Lap& lap = laps[index][std::max(round, 0)];  // round 0 overwrites the warm-up
      evict_cache();
      require(cudaEventRecord(lap.start.get()));
      contenders[index]();
      require(cudaEventRecord(lap.stop.get()));
    }
  }
  require(cudaDeviceSynchronize());

  std::vector<double> medians(laps.size());
  std::transform(laps.begin(), laps.end(), medians.begin(), median_seconds);
  return medians;
}

}  // namespace andesite::detail::benchmarks
