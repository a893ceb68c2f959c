#include "asan/reports.hpp"

#include <fmt/core.h>

#include <charconv>

#include "core/errors.hpp"
#include "core/memory_port.hpp"

namespace andesite::detail::sim {
namespace {

/// By the calling convention, arguments start at v0, and s[30:31] holds the return address.
constexpr unsigned return_address = 30;
constexpr u64 call_bytes = 4;

u64 argument(const Wave& wave, std::size_t index, unsigned lane) {
  return join(wave.vgpr.at(2 * index)[lane], wave.vgpr.at((2 * index) + 1)[lane]);
}

/// Zero for the functions that take the size as their second argument.
u64 size_in_name(std::string_view function) {
  const std::string_view digits =
      function.substr(std::min(function.find_first_of("123456789"), function.size()));
  u64 bytes = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), bytes);
  return bytes;
}

/// For memcpy and its like, which pass their first stray byte and their own return address.
InstructionPtr block_report(std::size_t size_argument, Program& program) {
  return instruction([size_argument, &program](Wave& wave) {
    const unsigned lane = wave.first_active_lane();
    const u64 address = argument(wave, 0, lane);
    wave.pc = program.at({argument(wave, 1, lane) - call_bytes, {}});
    throw Trap(fmt::format("AddressSanitizer: a copy or fill of {} bytes reaches a byte that {}",
                           argument(wave, size_argument, lane),
                           wave.memory->global().describe(address, 1)),
               lane, address);
  });
}

}  // namespace

InstructionPtr asan_report(std::string_view function, Program& program) {
  if (function == "__asan_report_block") return block_report(2, program);
  if (function == "__ockl_sanitizer_report") return block_report(7, program);
  const char* const kind = function.find("store") == std::string_view::npos ? "load" : "store";
  return instruction([kind, fixed_bytes = size_in_name(function), &program](Wave& wave) {
    const unsigned lane = wave.first_active_lane();
    const u64 address = argument(wave, 0, lane);
    const u64 bytes = fixed_bytes != 0 ? fixed_bytes : argument(wave, 1, lane);
    wave.pc = program.at({wave.read64(return_address) - call_bytes, {}});
    throw Trap(fmt::format("AddressSanitizer: a {}-byte global {} {}", bytes, kind,
                           wave.memory->global().describe(address, bytes)),
               lane, address);
  });
}

}  // namespace andesite::detail::sim
