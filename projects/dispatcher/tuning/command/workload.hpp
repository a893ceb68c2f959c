// The problems to tune. A mistake is an Error(invalid_argument) that names its file and line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "session.hpp"
#include "tune.hpp"

namespace andesite::detail::tuning {

inline constexpr std::uint64_t max_shape_file_bytes = std::uint64_t{64} << 20;
inline constexpr std::size_t max_shape_rows = 100'000;  // of a file

[[nodiscard]] Workload read_workload(const Request& request);

// For the reader of each kind of file.
[[nodiscard]] Job validated(const std::string& place, const std::function<AnyProblem()>& make);
[[nodiscard]] Job job_of(cli::BenchRequest request, const std::string& place);
[[nodiscard]] Job job_of(cli::ConvRequest request, const std::string& place);
[[nodiscard]] Job job_of(cli::AttentionRequest request, const std::string& place);
void expect_room_for_row(const std::vector<Job>& rows, const std::string& place);

[[nodiscard]] bool has_shape_header(std::string_view text, const std::string& file);
// A CSV file's rows. Its text is from files::read_text().
[[nodiscard]] Workload read_shape_table(std::string_view text, const std::string& file,
                                        const Request& request);

// Ours for any of the spellings that docs/tuning.md lists.
[[nodiscard]] std::string type_named(std::string_view name, const std::string& place);
void respell_types(std::initializer_list<std::optional<std::string>*> types,
                   const std::string& place);

}  // namespace andesite::detail::tuning
