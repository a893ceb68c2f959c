// The functions that an instrumented kernel calls when the shadow memory forbids an access.
#pragma once

#include <string_view>

#include "core/program.hpp"

namespace andesite::detail::sim {

/// Stands for the first instruction of `function`, one of `__asan_report_*`, and traps at the call.
/// The function's own code would ask the host for a report, in a way that each library defines.
InstructionPtr asan_report(std::string_view function, Program& program);

}  // namespace andesite::detail::sim
