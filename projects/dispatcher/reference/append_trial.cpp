#include "andesite/reference/append_trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "shuffled.hpp"
#include "trial_data.hpp"

namespace andesite::detail::reference {
namespace {

using Type = andesite::DataType;
using Which = CacheSide::Which;

std::int64_t count_slots(const KvCache& cache) { return cache.pages * cache.page_size; }

bool is_in(const KvCache& cache, std::int64_t slot) {
  return slot >= 0 && slot < count_slots(cache);
}

// Once the pool is full, tokens are passed over.
std::vector<std::int64_t> all_slots(const AppendKvProblem& problem,
                                    const AppendKvTrialOptions& options) {
  expect_room_for(problem.cache, problem.tokens);
  std::vector<std::int64_t> slots = options.slots;
  const std::int64_t most = problem.slots.type == Type::i32 ? INT32_MAX : INT64_MAX;
  Shuffled pool(std::min(count_slots(problem.cache), most), options.seed);
  for (const std::int64_t slot : slots) pool.exclude(slot);
  while (std::ssize(slots) < problem.tokens) slots.push_back(pool.next().value_or(-1));
  slots.resize(problem.tokens);
  return slots;
}

CacheSide side_for(const KvCache& cache, Which which, const std::vector<std::int64_t>& slots,
                   int offset) {
  std::set<std::int64_t> pages;
  for (const std::int64_t slot : slots) {
    if (is_in(cache, slot)) pages.insert(slot / cache.page_size);
  }
  return {cache, which, CacheSide::Use::output, {pages.begin(), pages.end()}, offset};
}

// So small that some quotients pass the range of E4M3.
double draw_descale(const NumberFormat& format, Values values, Random& random) {
  return draw_factor(format, values, random) / 512;
}

}  // namespace

AppendKvTrial::AppendKvTrial(const AppendKvProblem& problem, const AppendKvTrialOptions& options)
    : problem_(problem),
      slots_(all_slots(problem, options)),
      // No matrix is of i64, so these are the bits of an f64.
      slot_tensor_(input_tensor(problem.slots.type == Type::i64 ? Type::f64 : Type::i32,
                                {problem.tokens, 1, 1, 1, 1}, problem.slots.strides, 0)),
      k_(side_for(problem.cache, Which::k, slots_, options.cache_offset)),
      v_(side_for(problem.cache, Which::v, slots_, options.cache_offset)) {
  slot_tensor_.for_each_index([&](const Coordinates& index) {
    slot_tensor_.set_bits(index, static_cast<std::uint64_t>(slots_[index[0]]));
  });
  Random random(options.seed);
  const auto tokens_for = [&](const AttentionTensor& layout, CacheSide& side) {
    MirroredTensor tokens =
        input_tensor(layout.type, {problem.tokens, problem.cache.heads, side.dim(), 1, 1},
                     layout.strides, options.input_offset);
    randomize(tokens, draw_element, Values::reals, random);
    randomize(side.descales, draw_descale, Values::reals, random);
    return tokens;
  };
  new_k_ = tokens_for(problem.new_k, k_);
  new_v_ = tokens_for(problem.new_v, v_);
}

AppendKvOperands AppendKvTrial::operands() const {
  return {new_k_.device_pointer(),      new_v_.device_pointer(),      slot_tensor_.device_pointer(),
          k_.elements.device_pointer(), v_.elements.device_pointer(), k_.descales.device_pointer(),
          v_.descales.device_pointer()};
}

std::int64_t AppendKvTrial::bytes_moved() const {
  const auto row_bytes = [](const MirroredTensor& tokens, const CacheSide& side) {
    return side.dim() *
           static_cast<std::int64_t>(tokens.format().bytes() + side.elements.format().bytes());
  };
  return problem_.tokens * problem_.cache.heads * (row_bytes(new_k_, k_) + row_bytes(new_v_, v_));
}

void AppendKvTrial::upload() {
  k_.elements.reset_to_filler();
  v_.elements.reset_to_filler();
  for (const MirroredTensor* each :
       {&slot_tensor_, &new_k_, &new_v_, &k_.elements, &k_.descales, &v_.elements, &v_.descales}) {
    each->upload();
  }
}

// Each right element is made a guard again on the host, so that nothing else may remain.
Fault AppendKvTrial::judge(const char* name, CacheSide& side, const MirroredTensor& tokens,
                           andesite_stream stream) const {
  const KvCache& cache = problem_.cache;
  MirroredTensor& elements = side.elements;
  const NumberFormat& format = elements.format();
  elements.download(stream);
  for (std::int64_t token = 0; token < problem_.tokens; ++token) {
    if (!is_in(cache, slots_[token])) continue;
    for (CacheRow row{slots_[token] / cache.page_size, slots_[token] % cache.page_size};
         row.head < cache.heads; ++row.head) {
      const auto descale = static_cast<float>(side.descale(row));
      for (std::int64_t at = 0; at < side.dim(); ++at) {
        const float value = static_cast<float>(tokens.get({token, row.head, at})) / descale;
        const Coordinates index = side.index_of(row, at);
        if (std::isnan(value) ? !std::isnan(elements.get(index))
                              : elements.bits(index) != format.encode(value)) {
          return fmt::format("new_{}[{}, {}, {}] became {} in slot {}, and not {}", name, token,
                             row.head, at, elements.get(index), slots_[token], format.round(value));
        }
        elements.set_bits(index, repeated(guard_byte, format));
      }
    }
  }

  if (const auto offset = elements.find_stray_write()) {
    return fmt::format("{} was written {} elements from its pointer, where no token goes", name,
                       *offset);
  }
  Fault fault;
  elements.for_each_index([&](const Coordinates& index) {
    if (fault || elements.is_filler(index)) return;
    fault = fmt::format("{}[{}] was written, where no token goes", name, fmt::join(index, ", "));
  });
  return fault;
}

Fault AppendKvTrial::judge(andesite_stream stream) {
  const Fault fault = judge("k", k_, new_k_, stream);
  return fault ? fault : judge("v", v_, new_v_, stream);
}

Fault AppendKvTrial::run(const AppendKvPlan& plan, andesite_stream stream) {
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  upload();
  plan.launch(operands(), workspace.as_workspace(), stream).throw_if_failed();
  return judge(stream);
}

Fault run_probe(const AppendKvPlan& plan, const AppendKvProblem& probe, int turn) {
  const std::int64_t end = count_slots(probe.cache);
  return AppendKvTrial(probe, {{-1, end, end - 1}, 1 + static_cast<std::uint64_t>(turn)}).run(plan);
}

}  // namespace andesite::detail::reference
