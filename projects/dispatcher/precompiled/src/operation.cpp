#include "andesite/precompiled/operation.hpp"

#include <algorithm>

#include "launcher.hpp"

namespace andesite::detail::precompiled {
namespace {

std::array<std::span<const Route>, 5> all_routes() {
  return {reduce_routes(), scan_routes(), select_routes(), sort_routes(), search_routes()};
}

struct Rehearsal final : Queue {
  void launch(std::size_t kernel, const runtime::Launch& /*launch*/) override {
    launched |= 1U << kernel;
  }
  void zero(void* /*memory*/, std::size_t /*bytes*/) override {}

  unsigned launched = 0;
};

// A plan reads no device memory, so it can be run on addresses that are only far apart.
Course rehearse(const Route& route, const Problem& problem, Vendor vendor) {
  std::uintptr_t address = 0;
  const auto next = [&] { return reinterpret_cast<void*>(address += std::uintptr_t{1} << 48); };
  const Operands operands{next(), next(), next(), next(), next(), next(),
                          next(), next(), next(), next(), next()};
  Course course{.route = &route};
  Rehearsal rehearsal;
  route.on(vendor)(rehearsal, problem, operands, nullptr, course.workspace_bytes);
  route.on(vendor)(rehearsal, problem, operands, next(), course.workspace_bytes);
  for (std::size_t kernel = 0; kernel < route.kernels.size(); ++kernel) {
    if ((rehearsal.launched >> kernel & 1) != 0) course.launched.push_back(route.kernels[kernel]);
  }
  return course;
}

}  // namespace

std::optional<Course> find_course(const Problem& problem, Vendor vendor, const Spec* wanted,
                                  std::size_t max_workspace_bytes) {
  const auto has_wanted = [&](std::span<const Spec> kernels) {
    return wanted == nullptr || std::ranges::count(kernels, *wanted) != 0;
  };
  std::optional<Course> smallest;
  for (const std::span<const Route> routes : all_routes()) {
    for (const Route& route : routes) {
      if (!has_wanted(route.kernels) || !route.serves(problem)) continue;
      Course course = rehearse(route, problem, vendor);
      if (!has_wanted(course.launched)) continue;
      if (course.workspace_bytes <= max_workspace_bytes) return course;
      if (!smallest || course.workspace_bytes < smallest->workspace_bytes) smallest = course;
    }
  }
  return smallest;
}

KernelRecipe recipe_of(const Spec& spec) {
  const auto recipe = [](std::string_view family, std::string_view header) {
    return KernelRecipe{family, header, "precompiled::Spec", "precompiled::Kernel"};
  };
  if (spec.step < Step::scan)
    return recipe("primitive-reduce", "andesite/precompiled/kernels/reduce.hpp");
  if (spec.step < Step::select)
    return recipe("primitive-scan", "andesite/precompiled/kernels/scan.hpp");
  if (spec.step < Step::lower_bound)
    return recipe("primitive-select", "andesite/precompiled/kernels/select.hpp");
  if (spec.step < Step::sort_count)
    return recipe("primitive-search", "andesite/precompiled/kernels/search.hpp");
  return recipe("primitive-sort", "andesite/precompiled/kernels/sort.hpp");
}

std::string_view explain(Rule /*rule*/) {
  return "a primitive must be one of the precompiled set, which `andesite list` shows";
}

std::vector<Spec> Operation::instances(const Processor& /*processor*/) {
  std::vector<Spec> specs;
  for (const std::span<const Route> routes : all_routes()) {
    for (const Route& route : routes) {
      for (const Spec& spec : route.kernels) {
        if (std::ranges::count(specs, spec) == 0) specs.push_back(spec);
      }
    }
  }
  return specs;
}

Rule Operation::check(const Spec& spec, const Processor& processor) {
  return std::ranges::count(instances(processor), spec) != 0 ? Rule::none : Rule::is_precompiled;
}

}  // namespace andesite::detail::precompiled
