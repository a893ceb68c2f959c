// GEMMs from the command line and from the rows of a CSV file, in our columns or aiter's.
#include <algorithm>
#include <array>

#include "andesite/files/text.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "table_kind.hpp"

namespace andesite::detail::tuning {
namespace {

constexpr auto sizes = std::to_array<std::string_view>({"m", "n", "k"});
constexpr auto types = std::to_array<std::string_view>({"dtype", "qdtypew"});
constexpr auto others = std::to_array<std::string_view>(
    {"batch", "groups", "bdtype", "outdtype", "layout", "ascale", "bscale", "epilogue",
     "batchinvariant", "fastaccumulation", "allowtf32", "unaligned", "bias", "scaleab"});
constexpr auto synonyms = std::to_array<TableKind::Synonym>({{"b", "batch"},
                                                             {"type", "dtype"},
                                                             {"adtype", "dtype"},
                                                             {"indtype", "dtype"},
                                                             {"cdtype", "outdtype"}});

std::optional<std::string> scale_in(const Cells& cells, std::string_view column) {
  return cells.choice(column, {"none", "tensor", "line", "block"});
}

std::optional<std::string> layout_in(const Cells& cells) {
  std::optional<std::string> cell = cells.text("layout");
  if (!cell || (cell->size() == 3 && cell->find_first_not_of("rc") == std::string::npos))
    return cell;
  cells.refuse("layout", "three letters, each r or c");
}

// Its quantized GEMMs have a factor for each row and column, and `dtype` is then that of C.
void read_aiter_columns(const Cells& cells, cli::BenchRequest& request) {
  const auto assume_scales = [&](const char* kind) {
    if (request.a_scale.empty()) request.a_scale = kind;
    if (request.b_scale.empty()) request.b_scale = kind;
  };
  const std::string& place = cells.place();
  if (cells.flag("scaleab").value_or(false)) assume_scales("tensor");
  if (const std::optional<std::string> weights = cells.text("qdtypew")) {
    const std::string type = type_named(*weights, place);
    const std::optional<std::string> other = cells.text("dtype");
    if (other && type_named(*other, place) != type && !cells.text("outdtype"))
      request.out_type = other;
    request.type = type;
    if (size_of(*find_data_type(type)) == 1) assume_scales("line");
  }
  if (cells.flag("bias").value_or(false) && std::ranges::count(request.epilogue, "bias") == 0) {
    request.epilogue.insert(request.epilogue.begin(), "bias");
  }
}

Job read_row(const Cells& cells, const Request& options) {
  cli::BenchRequest request = options.gemm;
  request.m = cells.size("m");
  request.n = cells.size("n");
  request.k = cells.size("k");
  set(request.batch, cells.size("batch"));
  set(request.groups, cells.size("groups"));
  if (request.groups && request.batch != 1)
    files::refuse(cells.place(), "there are both groups and a batch");
  set(request.type, cells.text("dtype"));
  set(request.b_type, cells.text("bdtype"));
  set(request.out_type, cells.text("outdtype"));
  set(request.layout, layout_in(cells));
  set(request.a_scale, scale_in(cells, "ascale"));
  set(request.b_scale, scale_in(cells, "bscale"));
  static const std::vector<std::string> operations = cli::epilogue_names();
  set(request.epilogue, cells.words("epilogue", operations));
  set(request.batch_invariant, cells.flag("batchinvariant"));
  set(request.fast_accumulation, cells.flag("fastaccumulation"));
  set(request.allow_tf32, cells.flag("allowtf32"));
  set(request.unaligned, cells.flag("unaligned"));
  read_aiter_columns(cells, request);
  return job_of(request, cells.place());
}

}  // namespace

constexpr TableKind gemm_table{.operation = GemmForm::traits.operation,
                               .sizes_in_words = "M, N and K",
                               .sizes = sizes,
                               .types = types,
                               .others = others,
                               .synonyms = synonyms,
                               .read_row = read_row};

Job job_of(cli::BenchRequest request, const std::string& place) {
  respell_types({&request.type, &request.b_type, &request.out_type}, place);
  for (std::string* scale : {&request.a_scale, &request.b_scale}) {
    if (scale->empty()) *scale = "none";
  }
  return validated(place, [&] {
    return reference::to_internal(cli::gemm_problems_of(request, /*simulated=*/false).front());
  });
}

}  // namespace andesite::detail::tuning
