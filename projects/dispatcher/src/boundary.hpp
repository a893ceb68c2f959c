// What every function of the C interface does with its arguments and its failures.
#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

#include "andesite/andesite.h"
#include "andesite/runtime/driver.hpp"

namespace andesite::detail::dispatch {

// Turns the exception being handled into a status, and keeps its message for this thread.
andesite_status report_current_exception() noexcept;
const char* last_message() noexcept;

template <class Body>
andesite_status guarded(Body body) noexcept {
  try {
    body();
    return ANDESITE_SUCCESS;
  } catch (...) {
    return report_current_exception();
  }
}

[[noreturn]] void refuse_null(std::string_view name);

template <class T>
T* require(T* pointer, std::string_view name) {
  if (pointer == nullptr) refuse_null(name);
  return pointer;
}

// The size that each growing struct had when it was first released, and so the least that a caller
// may give. Never change these.
template <class Struct>
inline constexpr std::size_t first_size = Struct::is_not_a_growing_struct;
template <>
inline constexpr std::size_t first_size<andesite_device_info> = 56;
template <>
inline constexpr std::size_t first_size<andesite_plan_options> = 16;
template <>
inline constexpr std::size_t first_size<andesite_gemm_problem> = 136;
template <>
inline constexpr std::size_t first_size<andesite_gemm_operands> = 32;
template <>
inline constexpr std::size_t first_size<andesite_quantize_problem> = 136;
template <>
inline constexpr std::size_t first_size<andesite_quantize_operands> = 32;
template <>
inline constexpr std::size_t first_size<andesite_primitive_problem> = 80;
template <>
inline constexpr std::size_t first_size<andesite_primitive_operands> = 96;
template <>
inline constexpr std::size_t first_size<andesite_conv_problem> = 976;
template <>
inline constexpr std::size_t first_size<andesite_conv_operands> = 104;
template <>
inline constexpr std::size_t first_size<andesite_attention_problem> = 640;
template <>
inline constexpr std::size_t first_size<andesite_attention_operands> = 128;
template <>
inline constexpr std::size_t first_size<andesite_append_kv_problem> = 400;
template <>
inline constexpr std::size_t first_size<andesite_append_kv_operands> = 64;

void check_size(std::size_t size, std::size_t least, std::string_view name);
void check_tail_is_zero(const void* given, std::size_t size, std::size_t known,
                        std::string_view name);

// A caller's struct of any version, as this version's. Members that the caller's lacks are zero.
template <class Struct>
Struct read_struct(const Struct* given, std::string_view name) {
  const std::size_t size = require(given, name)->size;
  if (size == sizeof(Struct)) return *given;
  check_size(size, first_size<Struct>, name);
  if (size > sizeof(Struct)) check_tail_is_zero(given, size, sizeof(Struct), name);
  Struct value{};
  std::memcpy(&value, given, size < sizeof(Struct) ? size : sizeof(Struct));
  return value;
}

// Fills a caller's struct of any version. Members that this version lacks become zero.
template <class Struct>
void write_struct(Struct value, Struct* given, std::string_view name) {
  value.size = require(given, name)->size;
  check_size(value.size, first_size<Struct>, name);
  std::memset(given, 0, value.size);
  std::memcpy(given, &value, value.size < sizeof(Struct) ? value.size : sizeof(Struct));
}

inline runtime::StreamHandle handle_of(andesite_stream stream) {
  return static_cast<runtime::StreamHandle>(stream);
}

}  // namespace andesite::detail::dispatch
