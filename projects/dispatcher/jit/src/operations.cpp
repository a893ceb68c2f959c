#include "andesite/jit/operations.hpp"

#include <array>

#include "andesite/builder/detail/texts.hpp"
#include "andesite/conv/finish/operation.hpp"
#include "andesite/conv/operation.hpp"
#include "andesite/gemm/finish/operation.hpp"
#include "andesite/gemm/operation.hpp"
#include "andesite/gemm/repack/operation.hpp"
#include "andesite/gemm/table/operation.hpp"
#include "andesite/precompiled/operation.hpp"
#include "andesite/quantize/operation.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::jit {
namespace {

template <class Operation>
struct ByName {
  using Spec = typename Operation::Spec;

  static std::vector<std::string> instances(const Processor& processor) {
    std::vector<std::string> names;
    for (const Spec& spec : Operation::instances(processor)) names.push_back(name_of(spec));
    return names;
  }

  static std::string canonical_name(std::string_view kernel) {
    return name_of(parse_name<Spec>(kernel));
  }

  static std::vector<FieldText> fields(std::string_view kernel) {
    return fields_of(parse_name<Spec>(kernel));
  }

  static KernelSource source(std::string_view kernel) {
    const Spec spec = parse_name<Spec>(kernel);
    return {name_of(spec), symbol_of(spec), recipe_of(spec).family, source_of(spec)};
  }

  static std::optional<BrokenRule> check(std::string_view kernel, const Processor& processor) {
    const auto rule = Operation::check(parse_name<Spec>(kernel), processor);
    if (rule == decltype(rule)::none) return std::nullopt;
    BrokenRule broken{"spec_has_kernel", std::string(explain(rule))};
    // An operation with a single rule has no names for its rules.
    if constexpr (requires { spelling(rule); }) broken.name = spelling(rule);
    return broken;
  }

  static std::string describe(std::string_view kernel, text::Form form) {
    std::string description;
    text::write_description(description, parse_name<Spec>(kernel), form);
    return description;
  }

  static std::string code_name(std::string_view kernel) {
    Spec spec = parse_name<Spec>(kernel);
    if constexpr (requires { Operation::code_of(spec); }) spec = Operation::code_of(spec);
    return name_of(spec);
  }

  static int dynamic_lds_bytes(std::string_view kernel, const Processor& processor) {
    if constexpr (requires { &Operation::dynamic_lds_bytes; }) {
      return Operation::dynamic_lds_bytes(parse_name<Spec>(kernel), processor);
    } else {
      return 0;
    }
  }
};

template <class Operation>
constexpr AnyOperation any_operation() {
  using Own = ByName<Operation>;
  return {Operation::name, Own::instances, Own::canonical_name, Own::fields,           Own::source,
          Own::check,      Own::describe,  Own::code_name,      Own::dynamic_lds_bytes};
}

constexpr std::array every_operation{
    any_operation<gemm::Operation>(),        any_operation<gemm::finish::Operation>(),
    any_operation<gemm::table::Operation>(), any_operation<gemm::repack::Operation>(),
    any_operation<precompiled::Operation>(), any_operation<quantize::Operation>(),
    any_operation<conv::Operation>(),        any_operation<conv::finish::Operation>(),
};

}  // namespace

std::span<const AnyOperation> operations() { return every_operation; }

const AnyOperation& operation_for(std::string_view name) {
  for (const AnyOperation& operation : every_operation) {
    if (operation.name == operation_of(name)) return operation;
  }
  std::string message =
      "'" + std::string(name.substr(0, 200)) + "' names no kernel or operation; the operations are";
  for (const AnyOperation& operation : every_operation) message.append(" ").append(operation.name);
  throw Error(ErrorKind::invalid_argument, message);
}

std::optional<std::string> refusal_on(std::string_view kernel, const Processor& processor) {
  const auto broken = operation_for(kernel).check(kernel, processor);
  if (!broken) return std::nullopt;
  return std::string(processor.name) + " cannot run it: " + broken->reason;
}

}  // namespace andesite::detail::jit
