#include "boundary.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <span>
#include <string>

#include "andesite/targets/error.hpp"

namespace andesite::detail::dispatch {
namespace {

// A plain array, so that it can report a lack of memory, and outlasts a thread's destructors.
thread_local std::array<char, 8192> kept_message{};

andesite_status report(andesite_status status, std::string_view message) {
  kept_message[message.copy(kept_message.data(), kept_message.size() - 1)] = '\0';
  return status;
}

andesite_status status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument: return ANDESITE_ERROR_INVALID_ARGUMENT;
    case ErrorKind::unsupported: return ANDESITE_ERROR_UNSUPPORTED;
    case ErrorKind::no_runtime: return ANDESITE_ERROR_NO_RUNTIME;
    case ErrorKind::no_device: return ANDESITE_ERROR_NO_DEVICE;
    case ErrorKind::no_pack: return ANDESITE_ERROR_NO_PACK;
    case ErrorKind::damaged_pack: return ANDESITE_ERROR_DAMAGED_PACK;
    case ErrorKind::incompatible_pack: return ANDESITE_ERROR_INCOMPATIBLE_PACK;
    case ErrorKind::out_of_memory: return ANDESITE_ERROR_OUT_OF_MEMORY;
    case ErrorKind::runtime_failure: return ANDESITE_ERROR_RUNTIME;
  }
  return ANDESITE_ERROR_INTERNAL;
}

}  // namespace

andesite_status report_current_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(status_of(error.kind()), error.what());
  } catch (const std::bad_alloc&) {
    return report(ANDESITE_ERROR_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return report(ANDESITE_ERROR_INTERNAL, error.what());
  } catch (...) {
    return report(ANDESITE_ERROR_INTERNAL, "an exception of unknown type");
  }
}

const char* last_message() noexcept { return kept_message.data(); }

void refuse_null(std::string_view name) {
  throw Error(ErrorKind::invalid_argument, "`" + std::string(name) + "` is null");
}

void check_size(std::size_t size, std::size_t least, std::string_view name) {
  // No version will reach this. A greater size was never set, and must not be trusted.
  constexpr std::size_t most = 4096;
  if (size >= least && size <= most) return;
  throw Error(ErrorKind::invalid_argument,
              "`" + std::string(name) + "->size` is " + std::to_string(size) +
                  ", but must be the size of the struct, at least " + std::to_string(least) +
                  ": start from its INIT macro");
}

void check_tail_is_zero(const void* given, std::size_t size, std::size_t known,
                        std::string_view name) {
  const auto tail = std::span(static_cast<const char*>(given), size).subspan(known);
  if (std::ranges::all_of(tail, [](char byte) { return byte == 0; })) return;
  throw Error(ErrorKind::unsupported, "`" + std::string(name) +
                                          "` sets members that are newer than this library, which "
                                          "is version " ANDESITE_VERSION);
}

}  // namespace andesite::detail::dispatch
