// nlohmann/json parses. Its own values would not know their lines, so these are built from its
// events.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iterator>
#include <set>

#include "andesite/files/json.hpp"
#include "andesite/files/text.hpp"

namespace andesite::detail::files {
namespace {

using Json = nlohmann::json;

// Keeps count of the line of the last character that the parser took.
struct LineCounter {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  std::string_view::const_iterator at{};
  std::size_t* line = nullptr;
  bool took_newline = false;

  char operator*() const { return *at; }
  LineCounter& operator++() {
    if (took_newline) ++*line;
    took_newline = *at++ == '\n';
    return *this;
  }
  bool operator==(const LineCounter& other) const { return at == other.at; }
};

// The library's message has a code and a place before the cause, and the whole token after it.
std::string cause_of(std::string_view message) {
  const std::size_t dash = message.find(" - ");
  message.remove_prefix(dash != std::string_view::npos ? dash + 3 : message.find("] ") + 2);
  return std::string(message.substr(0, std::min<std::size_t>(message.find("; last read"), 120)));
}

}  // namespace

class JsonBuilder {
 public:
  using Kind = JsonValue::Kind;

  JsonBuilder(std::string_view file, std::size_t first_line)
      : file_(std::make_shared<const std::string>(file)), line_(first_line) {}

  JsonValue build(std::string_view text, Comments comments) && {
    Json::sax_parse(LineCounter{text.begin(), &line_}, LineCounter{text.end()}, this,
                    Json::input_format_t::json, /*strict=*/true, comments == Comments::allowed);
    return std::move(root_);
  }

  bool null() { return add(Kind::null, "null"); }
  bool boolean(bool value) { return add(Kind::boolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(Kind::number, std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return add(Kind::number, std::to_string(value)); }
  bool number_float(double /*value*/, std::string spelling) {
    std::ranges::replace(spelling, ',', '.');  // The parser puts in the locale's decimal point.
    return add(Kind::number, std::move(spelling));
  }
  bool string(std::string& value) { return add(Kind::text, std::move(value)); }
  static bool binary(Json::binary_t& /*value*/) { return false; }

  bool start_object(std::size_t /*size*/) { return open(Kind::object); }
  bool start_array(std::size_t /*size*/) { return open(Kind::list); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& key) {
    std::set<std::string>& keys = open_.back().keys;
    if (!keys.insert(lower_case(key)).second) fail("the key " + excerpt(key) + " is given twice");
    if (keys.size() > max_json_keys) fail_limit("an object has", max_json_keys, "keys");
    key_ = std::move(key);
    return true;
  }

  [[noreturn]] bool parse_error(std::size_t /*position*/, const std::string& token,
                                const std::exception& error) {
    const std::string near = token.substr(token.size() - std::min<std::size_t>(token.size(), 24));
    fail("this is not valid JSON: " + cause_of(error.what()) +
         (near.empty() ? "" : ", near " + excerpt(near)));
  }

 private:
  struct Open {
    JsonValue* value = nullptr;  // Its parent gains no child while it is open, so it stays put.
    std::set<std::string> keys{};
  };

  JsonValue& next(Kind kind) {
    if (++values_ > max_json_values) fail_limit("there are", max_json_values, "values");
    JsonValue& value = open_.empty() ? root_ : open_.back().value->children_.emplace_back();
    value.kind_ = kind;
    value.line_ = static_cast<std::uint32_t>(line_);
    value.file_ = file_;
    value.key_ = std::exchange(key_, {});
    return value;
  }

  bool add(Kind kind, std::string text) {
    next(kind).text_ = std::move(text);
    return true;
  }

  bool open(Kind kind) {
    if (open_.size() == max_json_depth) fail_limit("it nests", max_json_depth, "levels deep");
    open_.push_back({&next(kind)});
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  [[noreturn]] void fail(const std::string& cause) const { refuse(place(*file_, line_), cause); }
  [[noreturn]] void fail_limit(const std::string& what, std::size_t limit, const char* unit) const {
    fail(what + " more than " + std::to_string(limit) + " " + unit + ", which is the limit");
  }

  std::shared_ptr<const std::string> file_;
  std::size_t line_;
  std::size_t values_ = 0;
  std::string key_;
  JsonValue root_;
  std::vector<Open> open_;
};

JsonValue parse_json(std::string_view text, std::string_view file, Comments comments,
                     std::size_t first_line) {
  return JsonBuilder(file, first_line).build(text, comments);
}

JsonValue read_json(const std::filesystem::path& path, std::uint64_t max_bytes, Comments comments) {
  return parse_json(read_text(path, max_bytes), path.string(), comments);
}

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace andesite::detail::files
