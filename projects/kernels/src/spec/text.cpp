#include "andesite/spec/text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "andesite/targets/error.hpp"

namespace andesite::detail::text {

std::string literal(const Field& /*field*/, int value) { return spell(value); }
std::string literal(const Field& /*field*/, Tile value) {
  return fmt::format("{{{}, {}, {}}}", value.m, value.n, value.k);
}
std::string literal(const Field& /*field*/, Grid2 value) {
  return fmt::format("{{{}, {}}}", value.m, value.n);
}
std::string literal(const Field& /*field*/, MatrixInstruction value) {
  return fmt::format("{{MatrixKind::{}, {}, {}, {}}}", name_of(value.kind), value.m, value.n,
                     value.k);
}

void refuse_name(std::string_view name, std::string_view cause) {
  throw Error(ErrorKind::invalid_argument,
              fmt::format("'{}' is not a kernel name: {}", name.substr(0, longest_name), cause));
}

std::string join_name(std::string_view operation, const std::vector<FieldText>& fields) {
  std::string name = fmt::format("{}.{}", operation, format_version);
  for (const FieldText& field : fields) name += fmt::format(".{}-{}", field.tag, field.value);
  return name;
}

std::string symbol_for(std::string_view name) {
  std::string symbol = fmt::format("andesite_{}", name);
  std::ranges::replace_if(symbol, [](char c) { return c == '.' || c == '-' || c == '+'; }, '_');
  return symbol;
}

std::string source_for(std::string_view name, const KernelRecipe& recipe,
                       std::string_view assignments) {
  return fmt::format(
      R"(// {name}
#include "{header}"

namespace andesite::detail::{symbol}_parts {{
constexpr {spec_type} make_spec() {{
  {spec_type} spec;
{assignments}  return spec;
}}
using Kernel = {kernel}<make_spec()>;
}}

{macro}({symbol},
    andesite::detail::{symbol}_parts::Kernel)
)",
      fmt::arg("name", name), fmt::arg("header", recipe.header),
      fmt::arg("symbol", symbol_for(name)), fmt::arg("spec_type", recipe.spec_type),
      fmt::arg("assignments", assignments), fmt::arg("kernel", recipe.kernel_template),
      fmt::arg("macro", recipe.clustered ? "ANDESITE_CLUSTER_KERNEL" : "ANDESITE_KERNEL"));
}

}  // namespace andesite::detail::text
