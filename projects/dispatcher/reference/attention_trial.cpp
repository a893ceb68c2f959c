// An attention trial's operands, and its launch.
#include "andesite/reference/attention_trial.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "attention_rows.hpp"
#include "shuffled.hpp"
#include "trial_data.hpp"

namespace andesite::detail::reference {
namespace {

using Type = andesite::DataType;
using Which = CacheSide::Which;

bool has_blocks(const AttentionProblem& problem) {
  return problem.table.kind == PageTableKind::blocks;
}

std::int64_t pages_for(const AttentionProblem& problem, std::int64_t keys) {
  return gemm::ceil_div(keys, problem.cache.page_size);
}

std::int64_t keys_in(const AttentionProblem& problem, std::int64_t entries) {
  const std::int64_t keys = problem.cache.pages == 0 ? 0 : entries * problem.cache.page_size;
  return problem.bias.type == Type::none ? keys : std::min(keys, problem.bias_keys);
}

void expect_room(const AttentionProblem& problem, const AttentionTrialOptions& options) {
  std::int64_t tokens = options.first_token;
  std::int64_t entries = 0;
  std::int64_t all_pages = 0;
  for (const auto& [queries, keys, pages] : options.requests) {
    tokens += queries;
    all_pages += pages_for(problem, keys);
    entries = (has_blocks(problem) ? 0 : entries) + pages_for(problem, keys);
    if (entries > problem.table.entries || keys > keys_in(problem, entries)) {
      throw std::invalid_argument("a request has more keys than the table, the pool or the bias");
    }
  }
  if (std::ssize(options.requests) != problem.batch || tokens > problem.tokens) {
    throw std::invalid_argument(
        "a trial takes one request for each of the batch, within the tokens");
  }
  expect_room_for(problem.cache, all_pages);
}

AttentionTrialOptions completed(const AttentionProblem& problem, AttentionTrialOptions options) {
  if (options.requests.empty()) {
    for (std::int64_t index = 0; index < problem.batch; ++index) {
      const auto share_of = [&](std::int64_t all) { return (all + index) / problem.batch; };
      const std::int64_t entries = problem.table.entries;
      options.requests.push_back(
          {share_of(problem.tokens - options.first_token),
           keys_in(problem, has_blocks(problem) ? entries : share_of(entries))});
    }
  }
  expect_room(problem, options);

  Shuffled pool(problem.cache.pages, options.seed);
  for (const Request& request : options.requests) {
    for (const std::int64_t page : request.pages) pool.exclude(page);
  }
  Random random(options.seed);
  for (Request& request : options.requests) {
    while (std::ssize(request.pages) < pages_for(problem, request.keys)) {
      request.pages.push_back(pool.next().value_or(random() % problem.cache.pages));
    }
  }
  return options;
}

Slices pages_of(const std::vector<Request>& requests) {
  std::set<std::int64_t> pages;
  for (const Request& request : requests) pages.insert(request.pages.begin(), request.pages.end());
  return {pages.begin(), pages.end()};
}

MirroredTensor input(const AttentionTensor& tensor, std::int64_t first, std::int64_t second = 1,
                     std::int64_t third = 1, int offset = 0) {
  if (tensor.type == Type::none) return {};
  return input_tensor(tensor.type, {first, second, third, 1, 1}, tensor.strides, offset);
}

MirroredTensor list(bool exists, std::int64_t size) {
  return input({exists ? Type::i32 : Type::none, {1}}, size);
}

// With the usual scale, logits then spread enough for the softmax to favor some keys.
double draw_query(const NumberFormat& format, Values values, Random& random) {
  return draw_element(format, values, random) * (values == Values::reals ? 4 : 1);
}

}  // namespace

AttentionData::AttentionData(const AttentionProblem& problem, const AttentionTrialOptions& options)
    : k(problem.cache, Which::k, CacheSide::Use::input, pages_of(options.requests),
        options.k_offset),
      v(problem.cache, Which::v, CacheSide::Use::input, pages_of(options.requests),
        options.v_offset),
      q(input(problem.q, problem.tokens, problem.heads, problem.cache.k_dim, options.q_offset)),
      q_descale(input(problem.q_descale, problem.tokens, problem.heads)),
      bias(input(problem.bias, problem.heads, problem.tokens, problem.bias_keys)),
      sinks(input(problem.sinks, problem.heads)),
      q_offsets(list(true, problem.batch + 1)),
      page_indices(has_blocks(problem) ? input({Type::i32, {problem.table.row_stride, 1}},
                                               problem.batch, problem.table.entries)
                                       : list(true, problem.table.entries)),
      kv_lens(list(has_blocks(problem), problem.batch)),
      kv_indptr(list(!has_blocks(problem), problem.batch + 1)),
      last_page_lens(list(!has_blocks(problem), problem.batch)),
      out(output_tensor(problem.out.type,
                        {problem.tokens, problem.heads, problem.cache.v_dim, 1, 1},
                        problem.out.strides, options.out_offset)) {
  if (problem.lse.type == Type::none) return;
  lse = output_tensor(problem.lse.type, {problem.heads, problem.tokens, 1, 1, 1},
                      problem.lse.strides, 0);
}

AttentionTrial::AttentionTrial(const AttentionProblem& problem, AttentionTrialOptions options)
    : problem_(problem),
      options_(completed(problem, std::move(options))),
      data_(problem, options_) {
  fill_inputs();
  write_tables();
}

std::int64_t AttentionTrial::end_token() const {
  std::int64_t token = options_.first_token;
  for (const Request& request : requests()) token += request.queries;
  return token;
}

void AttentionTrial::fill_inputs() {
  Random random(options_.seed);
  const Values values = options_.values;
  RandomBits next_query(data_.q.format(), draw_query, values, random);
  const std::int64_t end = end_token();
  data_.q.for_each_index([&](const Coordinates& index) {
    const bool is_used = index[0] >= options_.first_token && index[0] < end;
    if (is_used || problem_.q.strides[0] == 0) data_.q.set_bits(index, next_query());
  });
  randomize(data_.q_descale, draw_factor, values, random);
  randomize(data_.bias, draw_query, values, random);
  randomize(data_.sinks, draw_query, values, random);

  const KvCache& cache = problem_.cache;
  for (CacheSide* side : {&data_.k, &data_.v}) {
    RandomBits next(side->elements.format(), draw_element, values, random);
    const auto fill = [&](const CacheRow& row) {
      for (std::int64_t at = 0; at < side->dim(); ++at) {
        side->elements.set_bits(side->index_of(row, at), next());
      }
      if (side->descales.empty()) return;
      side->descales.set({row.page, row.head},
                         draw_factor(side->descales.format(), values, random));
    };
    for (const Request& request : requests()) {
      for (std::int64_t key = 0; key < request.keys; ++key) {
        if (!is_seen(problem_.mask, request, key)) continue;
        for (std::int64_t head = 0; head < cache.heads; ++head) {
          fill({request.pages[key / cache.page_size], key % cache.page_size, head});
        }
      }
    }
  }
}

void AttentionTrial::write_tables() {
  const auto write = [](MirroredTensor& table, const Coordinates& index, std::int64_t number) {
    if (!table.empty()) table.set(index, static_cast<double>(number));
  };
  MirroredTensor& indices = data_.page_indices;
  indices.for_each_index([&](const Coordinates& at) { write(indices, at, options_.unused_entry); });

  const std::int64_t page_size = problem_.cache.page_size;
  std::int64_t token = options_.first_token;
  std::int64_t entry = 0;
  for (std::int64_t index = 0; index < problem_.batch; ++index) {
    const Request& request = requests()[index];
    write(data_.q_offsets, {index}, std::exchange(token, token + request.queries));
    write(data_.kv_lens, {index}, request.keys);
    write(data_.kv_indptr, {index}, entry);
    write(data_.last_page_lens, {index},
          request.keys == 0 ? 0 : (request.keys - 1) % page_size + 1);
    for (std::int64_t key = 0; key < request.keys; ++key) {
      if (!is_seen(problem_.mask, request, key)) continue;
      const std::int64_t own = key / page_size;
      write(indices, has_blocks(problem_) ? Coordinates{index, own} : Coordinates{entry + own},
            request.pages[own]);
    }
    entry += pages_for(problem_, request.keys);
  }
  write(data_.q_offsets, {problem_.batch}, token);
  write(data_.kv_indptr, {problem_.batch}, entry);
}

void AttentionTrial::set_requests(std::vector<Request> requests) {
  options_.requests = std::move(requests);
  expect_room(problem_, options_);
  write_tables();
}

AttentionOperands AttentionTrial::operands() const {
  return {.q = data_.q.device_pointer(),
          .k = data_.k.elements.device_pointer(),
          .v = data_.v.elements.device_pointer(),
          .out = data_.out.device_pointer(),
          .q_offsets = data_.q_offsets.device_pointer(),
          .page_indices = data_.page_indices.device_pointer(),
          .kv_lens = data_.kv_lens.device_pointer(),
          .kv_indptr = data_.kv_indptr.device_pointer(),
          .last_page_lens = data_.last_page_lens.device_pointer(),
          .q_descale = data_.q_descale.device_pointer(),
          .k_descale = data_.k.descales.device_pointer(),
          .v_descale = data_.v.descales.device_pointer(),
          .bias = data_.bias.device_pointer(),
          .sinks = data_.sinks.device_pointer(),
          .lse = data_.lse.device_pointer()};
}

void AttentionTrial::upload_outputs() {
  for (MirroredTensor* output : {&data_.out, &data_.lse}) {
    output->reset_to_filler();
    output->upload();
  }
}

void AttentionTrial::upload() {
  for (const MirroredTensor* each :
       {&data_.k.elements, &data_.k.descales, &data_.v.elements, &data_.v.descales, &data_.q,
        &data_.q_descale, &data_.bias, &data_.sinks, &data_.q_offsets, &data_.page_indices,
        &data_.kv_lens, &data_.kv_indptr, &data_.last_page_lens}) {
    each->upload();
  }
  upload_outputs();
  is_uploaded_ = true;
  sample_.clear();
}

Fault AttentionTrial::run(const AttentionPlan& plan, andesite_stream stream) {
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  is_uploaded_ = false;
  return run(plan, workspace.as_workspace(), stream);
}

Fault AttentionTrial::run(const AttentionPlan& plan, Workspace workspace, andesite_stream stream) {
  if (is_uploaded_) {
    upload_outputs();
  } else {
    upload();
  }
  fill_memory(workspace.data, 0xff, plan.workspace_size(), stream).throw_if_failed();
  plan.launch(operands(), workspace, stream).throw_if_failed();
  return judge(stream);
}

Fault run_probe(const AttentionPlan& plan, const AttentionProblem& probe, int turn) {
  // Shares grow as 1, 2, 3...
  const auto share_of = [&](std::int64_t all, std::int64_t rank) {
    const auto end_of = [&](std::int64_t count) {
      return all * count * (count + 1) / (probe.batch * (probe.batch + 1));
    };
    return end_of(rank + 1) - end_of(rank);
  };
  AttentionTrialOptions options{.seed = 1 + static_cast<std::uint64_t>(turn)};
  for (std::int64_t index = 0; index < probe.batch; ++index) {
    const std::int64_t entries = probe.table.entries;
    const std::int64_t keys = has_blocks(probe)
                                  ? keys_in(probe, entries) * (probe.batch - index) / probe.batch
                                  : keys_in(probe, share_of(entries, probe.batch - 1 - index));
    options.requests.push_back({share_of(probe.tokens, index), keys - std::min(keys, index)});
  }
  return AttentionTrial(probe, options).run(plan);
}

}  // namespace andesite::detail::reference
