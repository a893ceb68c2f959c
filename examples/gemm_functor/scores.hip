// Attention scores in one kernel: Q times the transpose of K, scaled, with a penalty for distance
// whose slope differs from head to head, and a causal mask.
#include <andesite/gemm_functor.hpp>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

struct CausalPenalty {
  const float* slopes;

  __host__ __device__ float operator()(float score, std::int64_t query, std::int64_t key,
                                       std::int64_t head) const {
    return key > query ? -INFINITY : score - slopes[head] * static_cast<float>(query - key);
  }
};

constexpr std::int64_t heads = 2;
constexpr std::int64_t tokens = 50;
constexpr std::int64_t depth = 16;

andesite::Buffer upload(const std::vector<float>& values) {
  auto buffer = andesite::Buffer::allocate(values.size() * sizeof(float)).value();
  andesite::copy_to_device(buffer.data(), values.data(), buffer.size()).throw_if_failed();
  return buffer;
}

std::vector<float> compute_scores(const andesite::Buffer& q, const andesite::Buffer& k,
                                  const andesite::Buffer& slopes) {
  using andesite::Order;
  constexpr auto f32 = andesite::DataType::f32;
  std::vector<float> result(heads * tokens * tokens);
  const andesite::Buffer scores = upload(result);

  andesite::GemmProblem problem{tokens, tokens, depth, heads};
  problem.a = andesite::row_major(f32, depth, tokens * depth);
  problem.b = andesite::column_major(f32, depth, tokens * depth);
  problem.c = andesite::row_major(f32, tokens, tokens * tokens);
  problem.epilogue = {andesite::epilogue::scale(0.25)};

  constexpr andesite::GemmForm form{f32, f32, Order::row_major, Order::column_major};
  const CausalPenalty penalty{static_cast<const float*>(slopes.data())};
  andesite::launch_gemm<form>(problem, {q.data(), k.data(), scores.data()}, penalty)
      .throw_if_failed();

  andesite::copy_to_host(result.data(), scores.data(), scores.size()).throw_if_failed();
  return result;
}

int main() try {
  // Small whole numbers and powers of two, so that every result is exact.
  const std::vector<float> slopes{0.5, 0.125};
  std::vector<float> q;
  std::vector<float> k;
  for (int index = 0; index < heads * tokens * depth; ++index) {
    q.push_back(static_cast<float>(index % 7 - 3));
    k.push_back(static_cast<float>(index % 11 - 5));
  }
  const std::vector<float> scores = compute_scores(upload(q), upload(k), upload(slopes));

  int wrong = 0;
  for (std::int64_t index = 0; index < heads * tokens * tokens; ++index) {
    const std::int64_t head = index / tokens / tokens;
    const std::int64_t query = index / tokens % tokens;
    const std::int64_t key = index % tokens;
    float sum = 0;
    for (std::int64_t step = 0; step < depth; ++step) {
      sum += q[(head * tokens + query) * depth + step] * k[(head * tokens + key) * depth + step];
    }
    wrong += scores[index] != CausalPenalty{slopes.data()}(sum / 4, query, key, head);
  }
  std::printf("%d of %zu scores are wrong\n", wrong, scores.size());
  return wrong == 0 ? 0 : 1;
} catch (const andesite::StatusError& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
