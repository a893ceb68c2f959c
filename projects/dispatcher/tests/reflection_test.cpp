// Every member of every spec reaches the name, the tree and the JSON. A new field needs no change
// here.
#include <gtest/gtest.h>

#include <set>
#include <string>
#include <type_traits>
#include <variant>

#include "andesite/builder/detail/specs.hpp"
#include "andesite/builder/detail/texts.hpp"
#include "andesite/files/json.hpp"
#include "andesite/jit/operations.hpp"

namespace andesite::detail {
namespace {

using text::Form;

template <class Value>
concept IsField = requires(Value value) { text::scan("", value); };

template <class Whole>
std::size_t count_members();

// It initializes one member of an aggregate, whatever that is, and counts the fields in it.
struct Counter {
  std::size_t* count;

  template <class Member>
  operator Member() const {  // NOLINT(google-explicit-constructor)
    *count += count_members<Member>();
    return {};
  }
};

template <class Whole, class... Counters>
void initialize_with_all(Counter counter, Counters... counters) {
  if constexpr (requires { Whole{counters..., counter}; }) {
    initialize_with_all<Whole>(counter, counters..., counter);
  } else {
    [[maybe_unused]] const Whole whole{counters...};
  }
}

// The language's own count, which owes nothing to visit_fields.
template <class Whole>
std::size_t count_members() {
  if constexpr (std::is_aggregate_v<Whole> && !IsField<Whole>) {
    std::size_t count = 0;
    initialize_with_all<Whole>(Counter{&count});
    return count;
  } else {
    return 1;
  }
}

template <class Spec>
std::size_t count_visited() {
  Spec spec{};
  std::set<const void*> places;
  visit_fields(spec, [&](const Field& /*field*/, auto& value) { places.insert(&value); });
  return places.size();
}

// Values of a field's type, with one for a change in each of its parts.
std::vector<std::string> samples_of(int /*tag*/) { return {"0", "1", "2147483647"}; }
std::vector<std::string> samples_of(Grid2 /*tag*/) { return {"1x1", "2x1", "1x2"}; }
std::vector<std::string> samples_of(Tile /*tag*/) { return {"0x0x0", "1x0x0", "0x1x0", "0x0x1"}; }
std::vector<std::string> samples_of(MatrixInstruction /*tag*/) {
  return {"fma_0x0x0", "wgmma_0x0x0", "fma_1x0x0", "fma_0x1x0", "fma_0x0x1"};
}
template <NamedEnum Enum>
std::vector<std::string> samples_of(Enum tag) {
  const auto names = enumerator_names(tag);
  return {names.begin(), names.end()};
}
template <class Enum>
std::vector<std::string> samples_of(OneOrAny<Enum> /*tag*/) {
  std::vector<std::string> samples = samples_of(Enum{});
  samples.emplace_back("any");
  return samples;
}
template <class Enum, int capacity>
std::vector<std::string> samples_of(ListOrAny<Enum, capacity> /*tag*/) {
  std::vector<std::string> samples = samples_of(OneOrAny<Enum>{});
  samples.push_back(samples[1] + "+" + samples[2]);
  samples.push_back(samples[2] + "+" + samples[1]);
  return samples;
}

// The default spec, and those that differ from it in one field.
template <class Spec>
std::vector<Spec> variations() {
  std::vector<Spec> specs(1);
  Spec spec{};
  visit_fields(spec, [&]<class Value>(const Field& /*field*/, Value& value) {
    const Value usual = value;
    for (const std::string& sample : samples_of(value)) {
      if (!text::scan(sample, value)) throw std::logic_error(sample);
      if (value != usual) specs.push_back(spec);
    }
    value = usual;
  });
  return specs;
}

std::string description_of(const auto& spec, Form form) {
  std::string text;
  text::write_description(text, spec, form);
  return text;
}

// Of specs that all differ. It is no template, to be compiled once.
void expect_all_differ(const std::vector<std::string>& jsons, std::vector<std::string> trees) {
  std::set<std::string> fields;
  std::set<std::string> members;
  for (const std::string& json : jsons) {
    EXPECT_NO_THROW(static_cast<void>(files::parse_json(json, "a description"))) << json;
    const std::size_t first = json.find(R"("fields":)");
    const std::size_t second = json.find(R"("spec":)");
    EXPECT_TRUE(fields.insert(json.substr(first, second - first)).second) << json;
    EXPECT_TRUE(members.insert(json.substr(second)).second) << json;
  }
  for (std::string& tree : trees) tree.erase(0, tree.find('\n'));
  EXPECT_EQ(std::set(trees.begin(), trees.end()).size(), trees.size());
}

template <class Spec>
void expect_whole(Spec /*tag*/) {
  SCOPED_TRACE(Spec::operation);
  EXPECT_EQ(count_visited<Spec>(), count_members<Spec>()) << "visit_fields lacks a member";
  std::vector<std::string> jsons;
  std::vector<std::string> trees;
  for (const Spec& spec : variations<Spec>()) {
    const std::string name = description_of(spec, Form::instance_string);
    EXPECT_TRUE(text::read_name<Spec>(name) == spec) << name;
    jsons.push_back(description_of(spec, Form::json));
    trees.push_back(description_of(spec, Form::detailed));
  }
  expect_all_differ(jsons, trees);
}

template <class... Own>
void expect_whole(conv::SpecWith<std::variant<Own...>> /*tag*/) {
  (expect_whole(conv::SpecWith<Own>{}), ...);
}

TEST(Reflection, EveryMemberOfEverySpecIsInTheNameTheTreeAndTheJson) {
  std::apply([](auto... spec) { (expect_whole(spec), ...); }, EverySpec{});
}

struct ForgetfulSpec {
  struct Algorithm {
    Tile tile;
    bool forgotten = false;
  };

  OneOrAny<DataType> type;
  Algorithm algorithm;
};

void visit_fields(ForgetfulSpec& spec, auto visit) {
  visit(Field{"type", "type", "type"}, spec.type);
  visit(Field{"tile", "algorithm.tile", "tile"}, spec.algorithm.tile);
  visit(Field{"forgotten", "algorithm.forgotten", "the wrong member"}, spec.algorithm.tile);
}

TEST(Reflection, AForgottenMemberIsNoticed) {
  EXPECT_EQ(count_members<ForgetfulSpec>(), 3U);
  EXPECT_EQ(count_visited<ForgetfulSpec>(), 2U);
}

TEST(Reflection, TheHeadersKnowEveryOperationOfTheLibrary) {
  std::set<std::string_view> names;
  for (const jit::AnyOperation& operation : jit::operations()) names.insert(operation.name);
  EXPECT_EQ(names, std::set(every_operation_name.begin(), every_operation_name.end()))
      << "add the spec to builder/detail/specs.hpp";
}

TEST(Reflection, EveryKernelOfEveryTargetDescribesItself) {
  std::set<std::string> names;
  for (const Processor& processor : processors) {
    for (const jit::AnyOperation& operation : jit::operations()) {
      for (const std::string& name : operation.instances(processor)) names.insert(name);
    }
  }
  for (const std::string& name : names) {
    const jit::AnyOperation& operation = jit::operation_for(name);
    EXPECT_EQ(operation.describe(name, Form::instance_string), name);
    EXPECT_EQ(operation.code_name(name), name);
    const std::string tree = operation.describe(name, Form::detailed);
    EXPECT_EQ(tree.substr(0, tree.find('\n')), operation.describe(name, Form::brief));
    for (const auto& [tag, label, value] : operation.fields(name)) {
      EXPECT_NE(tree.find(std::string(label) + ": " + value), std::string::npos) << tree;
    }
    EXPECT_NO_THROW(
        static_cast<void>(files::parse_json(operation.describe(name, Form::json), name)));
  }
  EXPECT_GT(names.size(), 300U);
}

}  // namespace
}  // namespace andesite::detail
