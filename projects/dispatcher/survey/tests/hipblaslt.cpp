// A stand-in for hipBLASLt, which multiplies on the host. It shares no constant with the command,
// and refuses any value that it does not know. The variable STAND_IN makes it misbehave.
#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <vector>

#include "andesite/andesite.h"

namespace {

enum Status : std::uint8_t { success = 0, invalid_value = 3, not_supported = 7 };

struct Layout {
  std::uint64_t rows;
  std::uint64_t columns;
  std::int64_t pitch;
};

struct Product {
  bool transposes_a = false;
};

struct Algorithm {
  std::array<std::uint8_t, 16> data;
  std::size_t max_workspace_bytes;
};

struct Proposal {
  Algorithm algorithm;
  std::size_t workspace_bytes;
  int status;
  float waves;
  std::array<int, 4> reserved;
};

// In the order of the heuristic.
enum Kind : std::uint8_t { slow, unavailable, refusing, fast_but_wrong, good, kinds };

bool acts(std::string_view mode) {
  const char* wanted = std::getenv("STAND_IN");
  return wanted != nullptr && wanted == mode;
}

template <class T>
int create(T** made, T value = {}) {
  *made = new T(value);
  return success;
}

int destroy(auto* object) {
  delete object;
  return success;
}

std::vector<std::uint16_t> fetch(const void* memory, const Layout& layout) {
  std::vector<std::uint16_t> bits(layout.pitch * layout.columns);
  andesite_copy_to_host(bits.data(), memory, 2 * bits.size(), nullptr);
  return bits;
}

float widen(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

std::uint16_t narrow(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

void take_all_memory() {
  void* memory = nullptr;
  for (std::size_t bytes = std::size_t{1} << 40; bytes != 0; bytes /= 2) {
    while (andesite_memory_allocate(bytes, &memory) == ANDESITE_SUCCESS) {
    }
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

#ifdef FOREIGN
int hipModuleLoadData() { return success; }
#endif

int hipblasLtCreate(int** handle) {
  std::puts("a library's chatter");
  static_cast<void>(std::fflush(stdout));
  if (acts("hang")) std::this_thread::sleep_for(std::chrono::minutes(5));
  if (acts("greedy")) take_all_memory();
  return create(handle);
}
int hipblasLtDestroy(int* handle) { return destroy(handle); }

int hipblasLtGetVersion(const int* handle, int* version) {
  *version = acts("old") ? 600 : 100'203;
  return handle != nullptr ? success : invalid_value;
}

int hipblasLtMatrixLayoutCreate(Layout** layout, int type, std::uint64_t rows,
                                std::uint64_t columns, std::int64_t pitch) {
  return type == 14 ? create(layout, {rows, columns, pitch}) : invalid_value;
}
int hipblasLtMatrixLayoutDestroy(Layout* layout) { return destroy(layout); }

int hipblasLtMatmulDescCreate(Product** product, int compute_type, int scale_type) {
  return compute_type == 2 && scale_type == 0 ? create(product) : invalid_value;
}
int hipblasLtMatmulDescDestroy(Product* product) { return destroy(product); }

int hipblasLtMatmulDescSetAttribute(Product* product, int attribute, const std::int32_t* value,
                                    std::size_t bytes) {
  if (attribute != 0 || bytes != sizeof *value) return invalid_value;
  product->transposes_a = *value == 112;
  return success;
}

int hipblasLtMatmulPreferenceCreate(std::uint64_t** workspace) { return create(workspace); }
int hipblasLtMatmulPreferenceDestroy(std::uint64_t* workspace) { return destroy(workspace); }

int hipblasLtMatmulPreferenceSetAttribute(std::uint64_t* workspace, int attribute,
                                          const std::uint64_t* value, std::size_t bytes) {
  if (attribute != 1 || bytes != sizeof *value) return invalid_value;
  *workspace = *value;
  return success;
}

int hipblasLtMatmulAlgoGetHeuristic(int* /*handle*/, Product* product, Layout* a, Layout* b,
                                    Layout* /*c*/, Layout* d, const std::uint64_t* workspace,
                                    int most, Proposal* proposals, int* count) {
  if (!product->transposes_a || a->rows != b->rows || a->columns != d->rows ||
      b->columns != d->columns || *workspace == 0) {
    return invalid_value;
  }
  if (acts("unsupported")) return not_supported;
  *count = acts("empty") ? 0 : std::min<int>(most, kinds);
  for (int kind = 0; kind < *count; ++kind) {
    const Algorithm algorithm{{static_cast<std::uint8_t>(kind)}, *workspace};
    proposals[kind] = {algorithm, *workspace, kind == unavailable, 1, {}};
  }
  return success;
}

#ifdef LACKING
#define hipblasLtMatmul hipblasLtOther
#endif
int hipblasLtMatmul(int* /*handle*/, Product* /*product*/, const float* alpha, const void* a,
                    Layout* a_layout, const void* b, Layout* b_layout, const float* beta,
                    const void* /*c*/, Layout* /*c_layout*/, void* d, Layout* d_layout,
                    const Algorithm* algorithm, void* workspace, std::size_t workspace_bytes,
                    void* stream) {
  const int kind = algorithm->data[0];
  if (acts("crash")) static_cast<void>(std::raise(SIGKILL));
  if (kind == refusing) return not_supported;
  if (kind == unavailable || *beta != 0 || workspace == nullptr || stream != nullptr ||
      workspace_bytes != algorithm->max_workspace_bytes) {
    return invalid_value;
  }
  // It leaves whatever was there, which may be our own result.
  if (kind == fast_but_wrong) return success;
  // Each is timed once, so this must outlast any stall of a busy machine.
  if (kind == slow && acts("uneven")) std::this_thread::sleep_for(std::chrono::seconds(3));

  const std::vector<std::uint16_t> left = fetch(a, *a_layout);
  const std::vector<std::uint16_t> right = fetch(b, *b_layout);
  std::vector<std::uint16_t> result = fetch(d, *d_layout);
  for (std::uint64_t column = 0; column < d_layout->columns; ++column) {
    for (std::uint64_t row = 0; row < d_layout->rows; ++row) {
      float sum = 0;
      for (std::uint64_t k = acts("wrong") ? 1 : 0; k < a_layout->rows; ++k) {
        sum += widen(left[row * a_layout->pitch + k]) * widen(right[column * b_layout->pitch + k]);
      }
      result[column * d_layout->pitch + row] = narrow(*alpha * sum);
    }
  }
  andesite_copy_to_device(d, result.data(), 2 * result.size(), nullptr);
  return success;
}
}
// NOLINTEND(readability-identifier-naming)
