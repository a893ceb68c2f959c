// Types as PyTorch, NumPy and Composable Kernel spell them.
#include <algorithm>
#include <array>
#include <utility>

#include "andesite/files/text.hpp"
#include "workload.hpp"

namespace andesite::detail::tuning {
namespace {

using Synonym = std::pair<std::string_view, DataType>;

constexpr auto synonyms = std::to_array<Synonym>({{"half", DataType::f16},
                                                  {"float16", DataType::f16},
                                                  {"bfloat16", DataType::bf16},
                                                  {"float", DataType::f32},
                                                  {"float32", DataType::f32},
                                                  {"double", DataType::f64},
                                                  {"float64", DataType::f64},
                                                  {"int8", DataType::i8},
                                                  {"int32", DataType::i32},
                                                  {"float8_e4m3fn", DataType::f8_e4m3},
                                                  {"float8_e5m2", DataType::f8_e5m2},
                                                  {"float8_e4m3fnuz", DataType::f8_e4m3_fnuz},
                                                  {"float8_e5m2fnuz", DataType::f8_e5m2_fnuz}});

}  // namespace

std::string type_named(std::string_view name, const std::string& place) {
  std::string bare = files::lower_case(name);
  for (const std::string_view module : {"torch.", "numpy.", "np.", "dtypes."}) {
    if (bare.starts_with(module)) bare.erase(0, module.size());
  }
  if (bare.starts_with("fp")) bare.erase(1, 1);
  if (find_data_type(bare)) return bare;
  const auto synonym = std::ranges::find(synonyms, bare, &Synonym::first);
  if (synonym != synonyms.end()) return std::string(name_of(synonym->second));

  if (bare == "f8" || bare == "bf8" || bare == "float8") {
    files::refuse(place, files::excerpt(name) +
                             " does not say which encoding. Write f8_e4m3 or f8_e5m2 for OCP's, "
                             "and add _fnuz for gfx942's");
  }
  std::string choices;
  for (const std::string_view choice : enumerator_names(DataType{})) {
    if (std::ranges::count(synonyms, find_data_type(choice), &Synonym::second) != 0) {
      choices.append(" ").append(choice);
    }
  }
  files::refuse(place, files::excerpt(name) + " is not a type of operands. They are" + choices +
                           ", also as PyTorch spells them");
}

void respell_types(std::initializer_list<std::optional<std::string>*> types,
                   const std::string& place) {
  for (std::optional<std::string>* type : types) {
    if (*type) *type = type_named(**type, place);
  }
}

}  // namespace andesite::detail::tuning
