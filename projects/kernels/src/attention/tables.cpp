// Names what is out of range in the offsets, the lengths and the page table. Kernels hold such
// values within bounds in silence, since they have nobody to tell.
#include <string>
#include <vector>

#include "../gemm/fail.hpp"
#include "andesite/attention/operation.hpp"
#include "operands.hpp"

namespace andesite::detail::attention {
namespace {

using enum ErrorKind;
using gemm::fail;
using Numbers = std::vector<std::int32_t>;

void validate_offsets(std::string_view name, const Numbers& offsets, std::int64_t most,
                      std::string_view what) {
  for (std::size_t index = 0; index < offsets.size(); ++index) {
    const std::int32_t offset = offsets[index];
    if (offset < 0 || offset > most) {
      fail(invalid_argument, "{}[{}] is {}, but must be from 0 to the {} {}", name, index, offset,
           most, what);
    }
    if (index != 0 && offset < offsets[index - 1]) {
      fail(invalid_argument, "{}[{}] is {}, which is less than the {} before it", name, index,
           offset, offsets[index - 1]);
    }
  }
}

class Tables {
 public:
  Tables(const Problem& problem, const Operands& operands, const runtime::Driver& driver,
         runtime::StreamHandle stream)
      : problem_(problem),
        driver_(driver),
        stream_(stream),
        page_indices_(static_cast<const std::int32_t*>(operands.page_indices)),
        requests_(requests_of(problem, operands)),
        q_offsets_(bring_home(requests_.q_offsets, problem.batch + 1)),
        kv_indptr_(bring_home(requests_.kv_indptr, problem.batch + 1)),
        lengths_(bring_home(requests_.lengths, problem.batch)) {}

  void validate() const {
    validate_offsets("q_offsets", q_offsets_, problem_.tokens, "tokens");
    validate_offsets("kv_indptr", kv_indptr_, problem_.table.entries, "entries of the table");
    for (std::uint32_t index = 0; index < requests_.count; ++index) {
      validate_length(index);
      validate_pages(index);
    }
  }

 private:
  [[nodiscard]] Numbers fetch(const std::int32_t* numbers, std::int64_t count) const {
    Numbers copy(count);
    driver_.copy_to_host(copy.data(), numbers, copy.size() * sizeof(std::int32_t), stream_);
    driver_.synchronize(stream_);
    return copy;
  }

  // The pointer then leads to the copy, unless it is null.
  [[nodiscard]] Numbers bring_home(const std::int32_t*& numbers, std::int64_t count) const {
    if (numbers == nullptr) return {};
    Numbers copy = fetch(numbers, count);
    numbers = copy.data();
    return copy;
  }

  void validate_length(std::uint32_t index) const {
    const std::int64_t page_size = problem_.cache.page_size;
    const std::int64_t length = lengths_.empty() ? page_size : lengths_[index];
    std::int64_t keys = length;
    if (kv_indptr_.empty()) {
      const std::int64_t entries = problem_.table.entries;
      if (length < 0 || length > entries * page_size) {
        fail(invalid_argument, "kv_lens[{}] is {}, but must be from 0 to the {} keys of {} pages",
             index, length, entries * page_size, entries);
      }
    } else {
      const std::int64_t pages = kv_indptr_[index + 1] - kv_indptr_[index];
      if (pages == 0) return;
      if (length < 0 || length > page_size) {
        fail(invalid_argument,
             "last_page_lens[{}] is {}, but must be from 0 to the page size of {}", index, length,
             page_size);
      }
      keys += (pages - 1) * page_size;
    }
    if (keys > problem_.max_keys()) {
      fail(invalid_argument, "request {} has {} keys, but {} {}", index, keys,
           problem_.bias ? "`bias_keys` is" : "kernels count to", problem_.max_keys());
    }
  }

  void validate_pages(std::uint32_t index) const {
    const Request request = requests_.at(index);
    if (request.queries == 0) return;
    const KeyRange seen =
        window_of(problem_.mask).seen_by(0, request.queries - 1, request.queries, request.keys);
    if (seen.end == 0) return;

    const std::uint32_t page_size = requests_.page_size;
    const Numbers pages =
        fetch(page_indices_ + request.first_entry, (seen.end - 1) / page_size + 1);
    for (std::uint32_t entry = 0; entry < pages.size(); ++entry) {
      const std::int32_t page = pages[entry];
      if ((page >= 0 && page < problem_.cache.pages) || !seen.meets(entry * page_size, page_size))
        continue;
      const std::string place = kv_indptr_.empty()
                                    ? fmt::format("[{}][{}]", index, entry)
                                    : fmt::format("[{}]", request.first_entry + entry);
      fail(invalid_argument,
           "page_indices{} is {}, but the pool has {} pages; request {} reads it for its keys from "
           "{}",
           place, page, problem_.cache.pages, index, entry * page_size);
    }
  }

  const Problem& problem_;
  const runtime::Driver& driver_;
  runtime::StreamHandle stream_;
  const std::int32_t* page_indices_;  // on the device
  Requests requests_;
  Numbers q_offsets_;
  Numbers kv_indptr_;
  Numbers lengths_;
};

}  // namespace

void Operation::validate_tables(const Problem& problem, const Operands& operands,
                                const runtime::Driver& driver, runtime::StreamHandle stream) {
  if (!is_empty(problem)) Tables(problem, operands, driver, stream).validate();
}

}  // namespace andesite::detail::attention
