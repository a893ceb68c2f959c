#include "sweep.hpp"

#include <algorithm>
#include <filesystem>

#include "andesite/files/text.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::gen {
namespace {

using files::JsonValue;

bool is_file(const std::string& argument) {
  std::error_code ignored;
  return std::filesystem::exists(argument, ignored) || argument.find('/') != std::string::npos ||
         files::lower_case(argument).ends_with(".json");
}

// What starts with no operation's name may as well be a misspelled file.
const jit::AnyOperation& operation_of_argument(const std::string& name) try {
  return jit::operation_for(name);
} catch (const Error& error) {
  throw Error(error.kind(), std::string("there is no such file, and ") + error.what());
}

}  // namespace

void Sweep::note(std::string text) {
  constexpr std::size_t most = 200;
  if (notes.size() > most || std::ranges::count(notes, text) != 0) return;
  notes.push_back(notes.size() < most ? std::move(text) : "there are more notes than these");
}

void Sweep::for_each_combination(std::span<const std::size_t> lengths, const JsonValue& origin,
                                 const std::function<void(std::span<const std::size_t>)>& visit) {
  std::size_t count = 1;
  for (const std::size_t length : lengths) count = std::min(count * length, max_combinations + 1);
  if (wishes.size() + count > max_combinations) {
    origin.refuse("the file has more than " + std::to_string(max_combinations) +
                  " combinations, which is the limit");
  }
  std::vector<std::size_t> indices(lengths.size());
  for (std::size_t number = 0; number < count; ++number) {
    std::size_t rest = number;
    for (std::size_t list = lengths.size(); list-- > 0; rest /= lengths[list]) {
      indices[list] = rest % lengths[list];
    }
    visit(indices);
  }
}

Sweep read_sweep(const std::string& argument, const Processor& processor) {
  if (!is_file(argument)) {
    const std::string name = files::lower_case(files::trimmed(argument));
    const std::string kernel = operation_of_argument(name).canonical_name(name);
    return {.wishes = {{.asked = kernel, .kernel = kernel}}};
  }
  const JsonValue root = files::read_json(argument, max_file_bytes);
  if (root.kind() == JsonValue::Kind::object) {
    if (root.find("tile_configs") != nullptr || root.find("tile_config") != nullptr) {
      return read_ck_format(root, processor);
    }
    if (root.find("kernels") != nullptr) return read_own_format(root);
  }
  root.refuse(
      "the file must be an object with 'kernels', or with Composable Kernel's "
      "'tile_configs' or 'tile_config'");
}

std::span<const JsonValue> one_or_more(const JsonValue& value) {
  if (value.kind() != JsonValue::Kind::list) return {&value, 1};
  if (value.items().empty()) {
    value.refuse(files::excerpt(value.key()) + " is an empty list, which leaves no kernel");
  }
  return value.items();
}

std::string word_of(const JsonValue& value) {
  if (value.kind() == JsonValue::Kind::number) return std::to_string(value.integer(0, 1 << 30));
  constexpr std::size_t longest = 1024;
  if (value.text().size() > longest) value.refuse(files::excerpt(value.text()) + " is too long");
  const std::string_view word = files::trimmed(value.text());
  if (std::ranges::any_of(word, [](unsigned char each) { return each < ' ' || each > '~'; })) {
    value.refuse(files::excerpt(word) + " has a character that is not printable ASCII");
  }
  return files::lower_case(word);
}

}  // namespace andesite::detail::gen
