#include "andesite/jit/jit.hpp"

#include <utility>

#include "andesite/jit/builder.hpp"

namespace andesite::detail::jit {
namespace {

// Checks the spec's rules, and gives `use` a builder and the source. A refusal gains their names.
auto with_builder(std::string_view name, const runtime::Manifest& pack, Compiling compiling,
                  auto use) {
  const AnyOperation& operation = operation_for(name);
  const KernelSource source = operation.source(name);
  if (const auto broken = operation.check(name, *pack.target.processor)) {
    throw Error(ErrorKind::unsupported,
                source.name + " cannot run on " + to_string(pack.target) + ": " + broken->reason);
  }
  try {
    return use(Builder(pack.target, pack.sanitizer, compiling), source);
  } catch (const Error& error) {
    throw Error(error.kind(), source.name + " is not in the pack for " + to_string(pack.target) +
                                  ", and cannot be compiled: " + error.what());
  }
}

Kernel fit_kernel(Builder::Built built) {
  if (built.unfit) throw Error(ErrorKind::unsupported, "it " + *built.unfit);
  return std::move(built.kernel);
}

}  // namespace

Kernel kernel_for(std::string_view name, const runtime::Manifest& pack, Compiling compiling) {
  return with_builder(name, pack, compiling,
                      [](const Builder& builder, const KernelSource& source) {
                        return fit_kernel(builder.build(source));
                      });
}

std::optional<std::string> why_unavailable(std::string_view name, const runtime::Manifest& pack,
                                           Compiling compiling) try {
  with_builder(name, pack, compiling, [](const Builder& builder, const KernelSource& source) {
    if (auto known = builder.cached(source)) {
      fit_kernel(std::move(*known));
    } else {
      builder.expect_compiler();
    }
  });
  return std::nullopt;
} catch (const Error& error) {
  return error.what();
}

}  // namespace andesite::detail::jit
