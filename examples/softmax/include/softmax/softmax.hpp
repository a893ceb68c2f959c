// The softmax of each row of a matrix, on an AMD GPU.
#pragma once

#include <hip/hip_runtime_api.h>

namespace softmax {

// Both matrices are in device memory, with one row after the other, and may be the same. The work
// is only enqueued on the stream.
hipError_t rows(const float* input, float* output, unsigned row_count, unsigned column_count,
                hipStream_t stream = nullptr);

}  // namespace softmax
