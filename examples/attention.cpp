// One step of a server on the current GPU: two requests write their tokens into a paged cache, and
// then one is prefilled while the other decodes. The host checks every element.
#include <andesite/andesite.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <exception>
#include <iostream>
#include <random>
#include <vector>

namespace {

using andesite::Buffer;
using andesite::DataType;
using andesite::packed_tensor;
using Indices = std::vector<std::int32_t>;

constexpr int dim = 64;
constexpr int page_size = 16;
constexpr int pages = 8;
constexpr double scale = 0.125;

// Request 0 has 20 keys, and a query for each. Request 1 has 35 keys, and a query for the last.
constexpr int batch = 2;
constexpr int entries = 3;
constexpr int queries = 21;
constexpr int keys = 55;
constexpr std::array<std::int32_t, batch + 1> q_offsets{0, 20, queries};
constexpr std::array<std::int32_t, batch> kv_lens{20, 35};
constexpr std::array<std::int32_t, 6> block_table{5, 2, -1, 7, 0, 3};

// Eighths are exact in bf16.
std::vector<float> random_tokens(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_int_distribution<int> eighths(-8, 8);
  std::vector<float> values(count * dim);
  for (float& value : values) value = static_cast<float>(eighths(random)) / 8;
  return values;
}

template <class Values>
Buffer upload(const Values& values) {
  auto buffer = Buffer::allocate(values.size() * sizeof values[0]).value();
  andesite::copy_to_device(buffer.data(), values.data(), buffer.size()).throw_if_failed();
  return buffer;
}

Buffer upload_as_bf16(const std::vector<float>& values) {
  std::vector<std::uint16_t> upper_halves;
  for (const float value : values) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    upper_halves.push_back(static_cast<std::uint16_t>(bits >> 16));
  }
  return upload(upper_halves);
}

struct Pool {
  static constexpr std::size_t bytes = sizeof(std::uint16_t) * pages * page_size * dim;

  andesite::AttentionTensor tensor = packed_tensor(DataType::bf16, {pages, page_size, 1, dim});
  andesite::KvCache cache{
      andesite::KvLayout::linear, pages, page_size, 1, dim, dim, tensor, tensor};
  Buffer k = Buffer::allocate(bytes).value();
  Buffer v = Buffer::allocate(bytes).value();
};

void append(const Pool& pool, const std::vector<float>& k, const std::vector<float>& v) {
  Indices slots;
  for (int request = 0; request < batch; ++request) {
    for (int key = 0; key < kv_lens[request]; ++key) {
      slots.push_back(block_table[request * entries + key / page_size] * page_size +
                      key % page_size);
    }
  }
  const auto tokens = packed_tensor(DataType::f32, {keys, 1, dim});
  const andesite::AppendKvProblem problem{keys, tokens, tokens,
                                          packed_tensor(DataType::i32, {keys}), pool.cache};
  const std::array inputs{upload(k), upload(v), upload(slots)};
  const auto plan = andesite::AppendKvPlan::create(problem).value();
  const auto stream = andesite::Stream::create().value();
  plan.launch({inputs[0].data(), inputs[1].data(), inputs[2].data(), pool.k.data(), pool.v.data()},
              {}, stream.get())
      .throw_if_failed();
  stream.synchronize().throw_if_failed();  // before the inputs are freed
}

std::vector<float> attend(const Pool& pool, const std::vector<float>& host_q) {
  // The plan knows no lengths, so it serves every step of these sizes.
  andesite::AttentionProblem problem{batch, queries, 1};
  problem.q = packed_tensor(DataType::bf16, {queries, 1, dim});
  problem.out = packed_tensor(DataType::f32, {queries, 1, dim});
  problem.cache = pool.cache;
  problem.table = {andesite::PageTableKind::blocks, entries, entries};
  problem.mask = andesite::causal_mask();
  problem.scale = scale;
  const auto plan = andesite::AttentionPlan::create(problem).value();
  const auto workspace = Buffer::allocate(plan.workspace_size()).value();

  std::vector<float> host_out(host_q.size());
  const Buffer q = upload_as_bf16(host_q);
  const Buffer out = Buffer::allocate(host_out.size() * sizeof(float)).value();
  const std::array tables{upload(q_offsets), upload(block_table), upload(kv_lens)};
  plan.launch({q.data(), pool.k.data(), pool.v.data(), out.data(), tables[0].data(),
               tables[1].data(), tables[2].data()},
              workspace.as_workspace())
      .throw_if_failed();
  andesite::copy_to_host(host_out.data(), out.data(), out.size()).throw_if_failed();
  return host_out;
}

// Of one query, over the keys from `first` up to `end`.
int count_wrong(const float* q, const std::vector<float>& k, const std::vector<float>& v,
                std::size_t first, std::size_t end, const float* out) {
  std::array<double, dim> sums{};
  double total = 0;
  for (std::size_t key = first; key < end; ++key) {
    double logit = 0;
    for (int i = 0; i < dim; ++i) logit += q[i] * k[key * dim + i];
    const double weight = std::exp(scale * logit);
    for (int i = 0; i < dim; ++i) sums[i] += weight * v[key * dim + i];
    total += weight;
  }
  // The kernel rounds each weight to bf16, and no value is beyond 1.
  int wrong = 0;
  for (int i = 0; i < dim; ++i) wrong += std::abs(out[i] - sums[i] / total) <= 0x1p-8 ? 0 : 1;
  return wrong;
}

}  // namespace

int main() try {
  const std::vector<float> q = random_tokens(queries, 1);
  const std::vector<float> k = random_tokens(keys, 2);
  const std::vector<float> v = random_tokens(keys, 3);
  const Pool pool;
  append(pool, k, v);
  const std::vector<float> out = attend(pool, q);

  int wrong = 0;
  for (std::size_t query = 0; query < queries; ++query) {
    const bool decodes = query + 1 == queries;
    wrong += count_wrong(&q[query * dim], k, v, decodes ? kv_lens[0] : 0,
                         decodes ? keys : query + 1, &out[query * dim]);
  }
  std::cout << wrong << " of " << out.size() << " elements are wrong\n";
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "attention: " << error.what() << '\n';
  return 1;
}
