// Convolutions from the command line and from the rows of a CSV file.
#include <algorithm>
#include <array>

#include "andesite/files/text.hpp"
#include "andesite/reference/conv_trial.hpp"
#include "table_kind.hpp"

namespace andesite::detail::tuning {
namespace {

using Name = std::string_view;

constexpr auto sizes = std::to_array<Name>({"inchannels", "outchannels", "input", "filter"});
constexpr auto types = std::to_array<Name>({"dtype"});
constexpr auto others = std::to_array<Name>({"direction", "batch", "groups", "stride", "dilation",
                                             "padding", "outdtype", "layout", "epilogue"});
constexpr auto synonyms = std::to_array<TableKind::Synonym>(
    {{"batchsize", "batch"}, {"kernelsize", "filter"}, {"type", "dtype"}, {"indtype", "dtype"}});

std::string as_axes(std::string text) { return as_list(std::move(text), 'x'); }

std::string as_name(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == ' ' || c == '-'; }, '_');
  return text;
}

// As `tune` prints them, they are joined by slashes.
std::string as_layouts(std::string text) {
  std::erase(text, ' ');
  std::ranges::replace(text, '/', ',');
  return text;
}

Job read_row(const Cells& cells, const Request& options) {
  cli::ConvRequest request = options.conv;
  set(request.direction, cells.parsed("direction", as_name, cli::parse_direction,
                                      "forward, backward_data or backward_weight"));
  for (const auto& [column, member] : {std::pair{"input", &request.input},
                                       {"filter", &request.filter},
                                       {"stride", &request.stride},
                                       {"dilation", &request.dilation}}) {
    set(*member,
        cells.parsed(column, as_axes, cli::parse_sizes, "one to three sizes, as 3 or 56x56"));
  }
  set(request.padding,
      cells.parsed("padding", as_axes, cli::parse_padding, "as 1, 1x2, 0:1x0:1 or same"));
  set(request.layout,
      cells.parsed("layout", as_layouts, cli::parse_layouts,
                   "channels_last or channels_first, or three of them for x, w and y"));
  set(request.batch, cells.size("batch"));
  set(request.in_channels, cells.size("inchannels"));
  set(request.out_channels, cells.size("outchannels"));
  set(request.groups, cells.size("groups"));
  set(request.type, cells.text("dtype"));
  set(request.out_type, cells.text("outdtype"));
  static const std::vector<std::string> operations = cli::conv_epilogue_names();
  set(request.epilogue, cells.words("epilogue", operations));
  if (!request.batch) files::refuse(cells.place(), "neither the row nor --batch gives a batch");
  return job_of(request, cells.place());
}

}  // namespace

constexpr TableKind conv_table{.operation = ConvForm::traits.operation,
                               .sizes_in_words = "in_channels, out_channels, input and filter",
                               .sizes = sizes,
                               .types = types,
                               .others = others,
                               .synonyms = synonyms,
                               .read_row = read_row};

Job job_of(cli::ConvRequest request, const std::string& place) {
  respell_types({&request.type, &request.out_type}, place);
  return validated(place, [&] {
    return reference::to_internal(cli::conv_problem_of(request, /*simulated=*/false));
  });
}

}  // namespace andesite::detail::tuning
