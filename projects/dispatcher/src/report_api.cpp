// The part of the C interface that answers in text. docs/choosing.md lists the keys, which later
// versions only add to.
#include <nlohmann/json.hpp>

#include <cstring>

#include "andesite/conv/operation.hpp"
#include "andesite/gemm/operation.hpp"
#include "andesite/jit/operations.hpp"
#include "boundary.hpp"
#include "conv_structs.hpp"
#include "device.hpp"
#include "explanation.hpp"
#include "gemm_structs.hpp"
#include "packs.hpp"

namespace andesite::detail::dispatch {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json kernel_json(const runtime::KernelRecord& kernel) {
  Json fields = Json::object();
  for (const FieldText& field : jit::operation_for(kernel.name).fields(kernel.name)) {
    fields[std::string(field.tag)] = field.value;
  }
  Json resources;
  visit_resources(kernel.resources,
                  [&](const char* key, std::uint64_t value) { resources[key] = value; });
  return {{"name", kernel.name},
          {"operation", operation_of(kernel.name)},
          {"fields", fields},
          {"resources", resources}};
}

Json registry_json(const runtime::Manifest& manifest) {
  Json kernels = Json::array();
  for (const runtime::KernelRecord& kernel : manifest.kernels) {
    kernels.push_back(kernel_json(kernel));
  }
  return {{"target", to_string(manifest.target)},
          {"build_id", manifest.build_id},
          {"kernels", kernels}};
}

// A copy is the operand that moves into the workspace, wherever that is.
std::string copied_inputs(const gemm::Repacking& repacking) {
  const gemm::Operands moved = repacking.operands({}, reinterpret_cast<void*>(workspace_alignment));
  return std::string(moved.a != nullptr ? "A" : "") + (moved.b != nullptr ? "B" : "");
}

template <class Operation>
Json route_json(const Route<Operation>& route, typename Operation::Problem problem) {
  const bool streams = route.split.kind == gemm::Split::Kind::stream;
  Json json = {{"kernel", route.kernel.name()},
               {"in_pack", route.kernel.record != nullptr},
               {"split_k", streams ? 0 : route.split.parts},
               {"stream_k", streams},
               {"repack", nullptr},
               {"workspace_bytes", route.workspace_bytes()},
               {"cycles", route.cycles},
               {"needs_alignment", !Operation::accepts_any_operands(route.kernel.spec)}};
  if constexpr (Repacks<Operation>) {
    if (route.repacking) json["repack"] = copied_inputs(*route.repacking);
  }
  if constexpr (requires { Operation::merged_groups(route.kernel.spec, problem); }) {
    problem.split = route.split;
    json["merged_groups"] = Operation::merged_groups(route.kernel.spec, problem);
  }
  return json;
}

template <class Operation>
Json basis_json(const Explanation<Operation>& explanation) {
  if (!explanation.decision) return explanation.refusal ? Json() : Json("empty");
  const Basis basis = explanation.decision->basis;
  return basis == Basis::forced ? "forced" : basis == Basis::record ? "record" : "estimate";
}

Json advice_json(const Advice& advice) {
  return {{"kernel", advice.tuned.kernel},
          {"origin", advice.tuned.origin},
          {"unused", or_null(advice.why_unused)}};
}

template <class Operation>
Json explanation_json(const Explanation<Operation>& explanation,
                      const typename Operation::Problem& problem, const Setting& setting) {
  const auto& decision = explanation.decision;
  Json ranking = Json::array();
  for (const Route<Operation>& route : explanation.ranking)
    ranking.push_back(route_json(route, problem));
  Json refused = Json::array();
  for (const auto& [kernel, reason] : explanation.refused) {
    refused.push_back({{"kernel", kernel}, {"reason", reason}});
  }
  return {{"target", to_string(setting.manifest.target)},
          {"installed", setting.is_installed},
          {"compute_units", setting.machine.compute_units},
          {"assumed_gpu", or_null(setting.assumed_gpu)},
          {"basis", basis_json(explanation)},
          {"choice", decision ? route_json(decision->best, problem) : Json()},
          {"fallback",
           decision && decision->fallback ? route_json(*decision->fallback, problem) : Json()},
          {"workspace_bytes", decision ? decision->workspace_bytes() : 0},
          {"refusal", or_null(explanation.refusal)},
          {"record", explanation.advice ? advice_json(*explanation.advice) : Json()},
          {"record_error", or_null(tuning::record_complaint())},
          {"ranking", ranking},
          {"refused", refused}};
}

char* new_text(const std::string& text) {
  return static_cast<char*>(std::memcpy(new char[text.size() + 1], text.c_str(), text.size() + 1));
}

// Paths and a record's names need not be UTF-8.
char* new_text(const Json& json) {
  return new_text(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

runtime::Manifest manifest_for(const char* target) {
  return target == nullptr ? Device::current().kernels().manifest()
                           : pack_for(to_string(parse_target_id(target))).manifest();
}

text::Form read_form(andesite_description_form form) {
  if (static_cast<unsigned>(form) <= ANDESITE_DESCRIPTION_JSON)
    return static_cast<text::Form>(form);
  throw Error(ErrorKind::unsupported,
              "form is " + std::to_string(form) +
                  ", which is no andesite_description_form of this version");
}

std::string describe_kernel(std::string_view name, const char* target, text::Form form) {
  const jit::AnyOperation& operation = jit::operation_for(name);
  if (target != nullptr) {
    if (const auto refusal = jit::refusal_on(name, *parse_target_id(target).processor)) {
      throw Error(ErrorKind::unsupported, *refusal);
    }
  }
  return operation.describe(name, form);
}

std::string describe_pack(const runtime::Manifest& manifest, text::Form form) {
  std::string text;
  for (const runtime::KernelRecord& kernel : manifest.kernels) {
    text.append(describe_kernel(kernel.name, nullptr, form)).append("\n");
  }
  return text;
}

// A wrong call is told so even where there is no GPU.
template <class Operation>
andesite_status explain_call(const auto* given, const andesite_plan_options* options,
                             const char* target, int compute_units, char** json) {
  return guarded([&] {
    *require(json, "json") = nullptr;
    typename Operation::Problem problem = read_problem(given);
    const Wishes wishes = read_wishes(options, /*may_split=*/true);
    problem.split = wishes.split;
    Explanation<Operation> explanation;
    explanation.refusal = refusal_of([&] { Operation::validate(problem); });
    const Setting setting = Setting::of(target, compute_units);
    if (!explanation.refusal) explanation = explain_choice<Operation>(problem, wishes, setting);
    *json = new_text(explanation_json(explanation, problem, setting));
  });
}

}  // namespace
}  // namespace andesite::detail::dispatch

using namespace andesite::detail;
using namespace andesite::detail::dispatch;

andesite_status andesite_registry_json(const char* target, char** json) {
  return guarded([&] {
    *require(json, "json") = nullptr;
    *json = new_text(registry_json(manifest_for(target)));
  });
}

andesite_status andesite_describe(const char* name, const char* target,
                                  andesite_description_form form, char** text) {
  return guarded([&] {
    *require(text, "text") = nullptr;
    const auto known = read_form(form);
    *text = new_text(name != nullptr ? describe_kernel(name, target, known)
                                     : describe_pack(manifest_for(target), known));
  });
}

andesite_status andesite_gemm_explain(const andesite_gemm_problem* problem,
                                      const andesite_plan_options* options, const char* target,
                                      int32_t compute_units, char** json) {
  return explain_call<gemm::Operation>(problem, options, target, compute_units, json);
}

andesite_status andesite_conv_explain(const andesite_conv_problem* problem,
                                      const andesite_plan_options* options, const char* target,
                                      int32_t compute_units, char** json) {
  return explain_call<conv::Operation>(problem, options, target, compute_units, json);
}

// NOLINTNEXTLINE(readability-non-const-parameter): it gives up the text.
void andesite_string_free(char* text) { delete[] text; }
