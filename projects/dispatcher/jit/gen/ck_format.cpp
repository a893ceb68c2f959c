// Composable Kernel's JSON: "tile_configs", a list of tiles, or "tile_config" with "trait_config",
// which have lists of values to sweep.
#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include "andesite/files/text.hpp"
#include "ck_tile.hpp"

namespace andesite::detail::gen {
namespace {

using files::JsonValue;
using Kind = JsonValue::Kind;

constexpr std::array size_keys{"tile_m", "tile_n",      "tile_k",      "warp_m",     "warp_n",
                               "warp_k", "warp_tile_m", "warp_tile_n", "warp_tile_k"};

// By the start of the key.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> why_meaningless{{
    {"scheduler", "the compiler schedules the loop"},
    {"epilogue", "each kernel has the one general epilogue"},
    {"multi_d_config", "a problem names its epilogue at run time"},
    {"pad_", "a kernel needs no padding for a tile that is not full"},
    {"persistent", "a plan's stream_k chooses that at run time"},
    {"block_size", "the warps decide it"},
    {"k_block_per_cu", "the kernel's registers and LDS decide it"},
    {"preshuffle", "kernels read plain matrices"},
}};

// A value, a list, or {"values": a list}.
std::span<const JsonValue> values_of(const JsonValue& value) {
  return one_or_more(value.kind() == Kind::object ? value.at("values") : value);
}

// Sizes that make no sense are left for the rules, which refuse only their own tile.
int size_in(const JsonValue& value) { return static_cast<int>(value.integer(-65536, 65536)); }

// Those, or {"min", "max", "step", "exclude"}.
std::vector<int> sizes_of(const JsonValue& value) {
  std::vector<int> sizes;
  if (value.kind() != Kind::object || value.find("values") != nullptr) {
    for (const JsonValue& item : values_of(value)) sizes.push_back(size_in(item));
    return sizes;
  }
  value.expect_only(std::array<std::string_view, 4>{"min", "max", "step", "exclude"});
  std::set<int> excluded;
  if (const JsonValue* list = value.find("exclude")) {
    for (const JsonValue& item : list->items()) excluded.insert(size_in(item));
  }
  const JsonValue* given_step = value.find("step");
  const int step = given_step ? static_cast<int>(given_step->integer(1, 65536)) : 1;
  for (int size = size_in(value.at("min")), most = size_in(value.at("max")); size <= most;
       size += step) {
    if (!excluded.contains(size)) sizes.push_back(size);
  }
  if (sizes.empty()) value.refuse(files::excerpt(value.key()) + " is an empty range");
  return sizes;
}

class Reader {
 public:
  Reader(const JsonValue& root, const Processor& processor) : processor_(processor) {
    for (const JsonValue& member : root.members()) {
      if (files::lower_case(member.key()) != "trait_config") unread_.push_back(&member);
    }
    if (const JsonValue* traits = root.find("trait_config")) {
      for (const JsonValue& member : traits->members()) unread_.push_back(&member);
    }
  }

  Sweep read() && {
    const JsonValue* list = take({"tile_configs"});
    const JsonValue* ranges = take({"tile_config"});
    // The defaults of the generators that read each form.
    types_ = words({"dtypes", "variant_keys", "dtype", "datatype"}, list ? "fp8" : "fp16");
    read_layouts();
    read_stages();
    read_scale_depths();
    for (const JsonValue* member : unread_) note_meaningless(*member);
    for (const JsonValue* tiles : {list, ranges}) {
      if (tiles == nullptr) continue;
      for (const JsonValue& tile : one_or_more(*tiles)) add_tiles(tile);
    }
    return std::move(sweep_);
  }

 private:
  // The keys are spellings of one setting.
  const JsonValue* take(std::initializer_list<std::string_view> keys) {
    const JsonValue* found = nullptr;
    std::erase_if(unread_, [&](const JsonValue* member) {
      if (std::ranges::count(keys, files::lower_case(member->key())) == 0) return false;
      if (member->kind() == Kind::null) return true;
      if (found) member->refuse(files::excerpt(member->key()) + " repeats " + found->place());
      found = member;
      return true;
    });
    return found;
  }

  std::vector<std::string> words(std::initializer_list<std::string_view> keys, const char* usual,
                                 bool (*is_valid)(const std::string&) = nullptr,
                                 const char* form = "") {
    const JsonValue* given = take(keys);
    if (given == nullptr) {
      sweep_.note("the file has no " + files::excerpt(*keys.begin()) + ", so " + usual +
                  " is used");
      return {usual};
    }
    std::vector<std::string> found;
    for (const JsonValue& value : values_of(*given)) {
      found.push_back(word_of(value));
      if (is_valid && !is_valid(found.back())) value.refuse(files::excerpt(found.back()) + form);
    }
    return found;
  }

  void read_layouts() {
    // A fourth letter is for the tensors of the epilogue.
    const auto is_layout = [](const std::string& word) {
      return (word.size() == 3 || word.size() == 4) && word.find_first_not_of("rc") == word.npos;
    };
    layouts_ = words({"layouts", "layout"}, "rcr", is_layout,
                     " is not a layout: three letters, each r or c, for A, B and C");
  }

  // All that a pipeline means here is whether LDS has a second buffer.
  void read_stages() {
    std::set<bool> doubled;
    if (const JsonValue* given = take({"double_smem_buffer"})) {
      for (const JsonValue& value : values_of(*given)) doubled.insert(value.boolean());
    }
    if (doubled.empty()) doubled.insert(false);
    const std::vector<std::string> pipelines = words({"pipeline"}, "compv3");
    std::set<int> stages;
    for (const std::string& pipeline : std::set(pipelines.begin(), pipelines.end())) {
      for (const bool twice : doubled) stages.insert(twice || pipeline == "compv4" ? 2 : 1);
      if (pipeline != "compv3" && pipeline != "compv4" && pipeline != "mem") {
        sweep_.note("the pipeline " + files::excerpt(pipeline) +
                    " has no meaning here, and is taken as compv3");
      }
    }
    stages_.assign(stages.begin(), stages.end());
  }

  void read_scale_depths() {
    const JsonValue* groups = take({"quant_groups"});
    if (groups == nullptr) return;
    scale_depths_.clear();
    for (const JsonValue& group : one_or_more(*groups)) {
      scale_depths_.push_back(static_cast<int>(group.at("quant_group_k").integer(1, 65536)));
    }
    sweep_.note(
        "quant_group_m and quant_group_n have no meaning here: a block scale covers 1x128 "
        "of A, or 128x128 of B");
  }

  void note_meaningless(const JsonValue& member) {
    const std::string key = files::lower_case(member.key());
    const auto* known = std::ranges::find_if(
        why_meaningless, [&](const auto& entry) { return key.starts_with(entry.first); });
    sweep_.note(files::excerpt(key) + " has no meaning here" +
                (known == why_meaningless.end() ? "" : ": " + std::string(known->second)));
  }

  void add_tiles(const JsonValue& tile) {
    for (const JsonValue& member : tile.members()) {
      if (std::ranges::count(size_keys, files::lower_case(member.key())) == 0) {
        note_meaningless(member);
      }
    }
    std::vector<std::vector<int>> sizes;
    std::vector<std::size_t> lengths;
    std::ranges::transform(size_keys, std::back_inserter(sizes),
                           [&](const char* key) { return sizes_of(tile.at(key)); });
    std::ranges::transform(sizes, std::back_inserter(lengths), std::ranges::size);
    lengths.insert(lengths.end(),
                   {types_.size(), layouts_.size(), stages_.size(), scale_depths_.size()});
    sweep_.for_each_combination(lengths, tile, [&](std::span<const std::size_t> at) {
      const auto three = [&](std::size_t first) {
        return Tile{sizes[first][at[first]], sizes[first + 1][at[first + 1]],
                    sizes[first + 2][at[first + 2]]};
      };
      const std::span rest = at.subspan(size_keys.size());
      add_ck_tile(sweep_,
                  {types_[rest[0]], layouts_[rest[1]], three(0), three(3), three(6),
                   stages_[rest[2]], scale_depths_[rest[3]]},
                  tile.place(), processor_);
    });
  }

  const Processor& processor_;
  std::vector<const JsonValue*> unread_;
  std::vector<std::string> types_;
  std::vector<std::string> layouts_;
  std::vector<int> stages_;
  std::vector<int> scale_depths_{0};
  Sweep sweep_;
};

}  // namespace

Sweep read_ck_format(const JsonValue& root, const Processor& processor) {
  return Reader(root, processor).read();
}

}  // namespace andesite::detail::gen
