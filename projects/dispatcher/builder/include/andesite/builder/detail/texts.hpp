// The texts that describe a spec. They derive from its `visit_fields`, at compile time or at run
// time, and go to an `out` as in spec/spelling.hpp.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "andesite/attention/spec.hpp"
#include "andesite/builder/detail/form.hpp"
#include "andesite/conv/spec.hpp"
#include "andesite/gemm/spec.hpp"
#include "andesite/spec/spelling.hpp"

namespace andesite::detail::text {

// A field "algorithm.tile" is the member `tile` of the part `algorithm`. A flat spec has one part,
// with no name.
struct Path {
  std::string_view part;
  std::string_view member;
};

constexpr Path path_of(const Field& field) {
  std::string_view rest = field.member;
  const std::string_view first = cut(rest, '.');
  return rest.empty() ? Path{"", first} : Path{first, rest};
}

// Where a field stands in the spec's list, which keeps the fields of a part together.
struct Place : Path {
  bool is_first = false;
  bool opens_part = false;
  bool closes_part = false;
  bool in_last_part = false;
};

template <class Spec>
constexpr void visit_places(Spec spec, auto visit) {
  std::array<std::string_view, most_fields> parts{};
  std::size_t count = 0;
  visit_fields(spec, [&](const Field& field, auto&) { parts.at(count++) = path_of(field).part; });
  std::size_t index = 0;
  visit_fields(spec, [&](const Field& field, const auto& value) {
    const std::string_view part = parts[index];
    const Place place{path_of(field), index == 0, index == 0 || parts[index - 1] != part,
                      index + 1 == count || parts[index + 1] != part, parts[count - 1] == part};
    visit(field, place, value);
    ++index;
  });
}

// An operation need not word its own brief. This one has the fields that say what is computed.
template <class Spec>
constexpr void write_brief(auto& out, Spec spec) {
  write_all(out, Spec::operation, " kernel");
  std::string_view separator = ": ";
  visit_fields(spec, [&](const Field& field, const auto& value) {
    if (path_of(field).part == "algorithm" || is_left_out<Spec>(field, value)) return;
    write_all(out, separator, path_of(field).member, " ", value);
    separator = ", ";
  });
}

constexpr void write_brief(auto& out, gemm::Spec spec) {
  const auto& [signature, algorithm] = spec;
  write_all(out, "GEMM of ");
  if (signature.source == gemm::Source::any_fp8) {
    write_all(out, "any fp8 types");
  } else {
    write_all(out, signature.a, " by ", signature.b);
  }
  write_all(out, ", in ", algorithm.tile, " tiles on ", algorithm.instruction.kind);
}

constexpr void write_brief(auto& out, conv::Spec spec) {
  constexpr std::array<std::string_view, conv::directions.size()> words{"forward", "backward data",
                                                                        "backward weight"};
  const auto& [signature, algorithm, own] = spec;
  if (signature.dimensions != 0) write_all(out, signature.dimensions, "D ");
  write_all(out, words.at(static_cast<std::size_t>(signature.direction)), " convolution of ",
            signature.type, ", in ", algorithm.tile, " tiles on ", algorithm.instruction.kind);
}

constexpr void write_brief(auto& out, attention::Spec spec) {
  const auto& [signature, algorithm] = spec;
  write_all(out, "paged attention of ", signature.type);
  if (signature.cache == attention::CacheKind::fp8) write_all(out, " over an fp8 cache");
  write_all(out, ", with heads up to ", signature.k_dim);
  if (signature.v_dim != signature.k_dim) write_all(out, " and for V ", signature.v_dim);
  write_all(out, ", in ", algorithm.tile, " tiles on ", algorithm.instruction.kind);
}

constexpr void write_tree(auto& out, const auto& spec) {
  write_brief(out, spec);
  visit_places(spec, [&](const Field& field, const Place& place, const auto& value) {
    const auto branch = [](bool is_last) { return is_last ? "└─ " : "├─ "; };
    if (place.part.empty()) {
      write_all(out, "\n", branch(place.closes_part && place.in_last_part));
    } else {
      if (place.opens_part) write_all(out, "\n", branch(place.in_last_part), place.part);
      write_all(out, "\n", place.in_last_part ? "   " : "│  ", branch(place.closes_part));
    }
    write_all(out, field.label, ": ", value);
  });
}

// No text of a spec has a character that JSON escapes. A field that is left open is null.
constexpr void write_json_value(auto& out, int value) { write(out, value); }

template <NamedEnum Enum>
constexpr void write_json_value(auto& out, Enum value) {
  write_all(out, "\"", value, "\"");
}

constexpr void write_json_value(auto& out, Tile value) {
  const auto [m, n, k] = value;
  write_all(out, R"({"m":)", m, R"(,"n":)", n, R"(,"k":)", k, "}");
}

constexpr void write_json_value(auto& out, Grid2 value) {
  const auto [m, n] = value;
  write_all(out, R"({"m":)", m, R"(,"n":)", n, "}");
}

constexpr void write_json_value(auto& out, MatrixInstruction value) {
  const auto [kind, m, n, k] = value;
  write_all(out, R"({"kind":")", kind, R"(","m":)", m, R"(,"n":)", n, R"(,"k":)", k, "}");
}

template <class Enum>
constexpr void write_json_value(auto& out, OneOrAny<Enum> one) {
  if (one.is_any) return write(out, "null");
  write_json_value(out, one.value);
}

template <class Enum, int capacity>
constexpr void write_json_value(auto& out, const ListOrAny<Enum, capacity>& list) {
  if (list.is_any) return write(out, "null");
  out += "[";
  for (int index = 0; index < list.count && index < capacity; ++index) {
    if (index != 0) out += ",";
    write_json_value(out, list.items[index]);
  }
  out += "]";
}

// docs/builder.md lists the keys, which later versions only add to.
template <class Spec>
constexpr void write_json(auto& out, const Spec& spec) {
  out += R"({"name":")";
  write_name(out, spec);
  write_all(out, R"(","operation":")", Spec::operation, R"(","brief":")");
  write_brief(out, spec);
  out += R"(","fields":{)";
  visit_places(spec, [&](const Field& field, const Place& place, const auto& value) {
    write_all(out, place.is_first ? "\"" : ",\"", field.tag, "\":\"", value, "\"");
  });
  out += R"(},"spec":{)";
  visit_places(spec, [&](const Field& /*field*/, const Place& place, const auto& value) {
    if (!place.is_first) out += ",";
    if (place.opens_part && !place.part.empty()) write_all(out, "\"", place.part, "\":{");
    write_all(out, "\"", place.member, "\":");
    write_json_value(out, value);
    if (place.closes_part && !place.part.empty()) out += "}";
  });
  out += "}}";
}

constexpr void write_description(auto& out, const auto& spec, Form form) {
  switch (form) {
    case Form::brief: return write_brief(out, spec);
    case Form::detailed: return write_tree(out, spec);
    case Form::instance_string: return write_name(out, spec);
    case Form::json: return write_json(out, spec);
  }
}

}  // namespace andesite::detail::text
