// Compiles a hot function twice, and picks the copy that suits this CPU.
#pragma once

namespace andesite::detail::sim {

template <auto Function>
struct Clones;

/// `target_clones` would do this, but clang does not accept it on templates.
template <class... Arguments, void (*Function)(Arguments...)>
struct Clones<Function> {
#ifdef __x86_64__
  [[gnu::target("avx2,fma,bmi,bmi2,popcnt"),
    gnu::flatten]] static void wide(Arguments... arguments) {
    Function(arguments...);
  }

  static auto best() {
    const bool has_wide = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                          __builtin_cpu_supports("bmi2");
    return has_wide ? &wide : Function;
  }
#else
  static auto best() { return Function; }
#endif
};

}  // namespace andesite::detail::sim
