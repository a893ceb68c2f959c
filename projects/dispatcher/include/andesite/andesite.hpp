// Andesite's C++17 interface: owning handles and typed results over <andesite/andesite.h>, whose
// comments give each call's contract. docs/api.md is the manual.
#pragma once

#include <andesite/andesite.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace andesite {

/// How a call ended, and why if it failed.
class [[nodiscard]] Status {
 public:
  Status() = default;
  /// Wraps what a C function has just returned on this thread.
  explicit Status(andesite_status code)
      : code_(code), message_(code == ANDESITE_SUCCESS ? "" : andesite_last_error()) {}
  Status(andesite_status code, std::string message) : code_(code), message_(std::move(message)) {}

  [[nodiscard]] bool ok() const noexcept { return code_ == ANDESITE_SUCCESS; }
  explicit operator bool() const noexcept { return ok(); }
  [[nodiscard]] andesite_status code() const noexcept { return code_; }
  [[nodiscard]] const std::string& message() const noexcept { return message_; }

  /// Turns a failure into a StatusError, for callers who prefer exceptions.
  void throw_if_failed() const;

 private:
  andesite_status code_ = ANDESITE_SUCCESS;
  std::string message_;
};

class StatusError : public std::runtime_error {
 public:
  explicit StatusError(const Status& status)
      : std::runtime_error(status.message()), code_(status.code()) {}
  [[nodiscard]] andesite_status code() const noexcept { return code_; }

 private:
  andesite_status code_;
};

inline void Status::throw_if_failed() const {
  if (ok()) {
    return;
  }
#ifdef __cpp_exceptions
  throw StatusError(*this);
#else
  std::abort();
#endif
}

/// A value, or the reason why there is none. Reaching for a missing value throws StatusError.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(Status status, T value) : status_(std::move(status)), value_(std::move(value)) {}

  [[nodiscard]] bool ok() const noexcept { return status_.ok(); }
  explicit operator bool() const noexcept { return ok(); }
  [[nodiscard]] const Status& status() const noexcept { return status_; }

  [[nodiscard]] T& value() & {
    status_.throw_if_failed();
    return value_;
  }
  [[nodiscard]] const T& value() const& {
    status_.throw_if_failed();
    return value_;
  }
  [[nodiscard]] T value() && { return std::move(value()); }

  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(value()); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

 private:
  Status status_;
  T value_;
};

namespace detail {

template <auto Destroy>
struct HandleDeleter {
  template <typename T>
  void operator()(T* handle) const noexcept {
    static_cast<void>(Destroy(handle));
  }
};

template <typename T, auto Destroy>
using Handle = std::unique_ptr<T, HandleDeleter<Destroy>>;

}  // namespace detail

[[nodiscard]] inline std::string_view version() noexcept { return andesite_version(); }

// ---- Devices ----

struct DeviceInfo {
  std::string name;
  std::string target;
  std::string runtime;
  std::string runtime_path;
  std::uint64_t memory_bytes = 0;
  int compute_units = 0;
  bool simulated = false;
};

inline Result<int> device_count() {
  int count = 0;
  Status status(andesite_device_count(&count));
  return {std::move(status), count};
}

inline Result<int> current_device() {
  int device = 0;
  Status status(andesite_device_get_current(&device));
  return {std::move(status), device};
}

inline Status set_current_device(int device) { return Status(andesite_device_set_current(device)); }

inline Result<DeviceInfo> device_info(int device) {
  andesite_device_info info = ANDESITE_DEVICE_INFO_INIT;
  Status status(andesite_device_get_info(device, &info));
  if (!status) {
    return {std::move(status), {}};
  }
  return {Status(),
          {info.name, info.target, info.runtime, info.runtime_path, info.memory_bytes,
           info.compute_units, info.simulated != 0}};
}

// ---- Streams, events and memory ----

/// Owns a stream. A default-constructed one is the default stream.
class Stream {
 public:
  static Result<Stream> create() {
    andesite_stream handle = nullptr;
    Status status(andesite_stream_create(&handle));
    Stream stream;
    stream.handle_.reset(handle);
    return {std::move(status), std::move(stream)};
  }

  [[nodiscard]] andesite_stream get() const noexcept { return handle_.get(); }
  Status synchronize() const { return Status(andesite_stream_synchronize(get())); }

 private:
  detail::Handle<void, andesite_stream_destroy> handle_;
};

class Event {
 public:
  static Result<Event> create() {
    andesite_event* handle = nullptr;
    Status status(andesite_event_create(&handle));
    return {std::move(status), Event(handle)};
  }

  Status record(andesite_stream stream = nullptr) {
    return Status(andesite_event_record(handle_.get(), stream));
  }

  /// Waits for this event.
  Result<double> seconds_since(const Event& start) const {
    double seconds = 0;
    Status status(andesite_event_elapsed(start.handle_.get(), handle_.get(), &seconds));
    return {std::move(status), seconds};
  }

 private:
  explicit Event(andesite_event* handle) : handle_(handle) {}

  detail::Handle<andesite_event, andesite_event_destroy> handle_;
};

/// Device memory that a launch may use as it likes.
struct Workspace {
  void* data = nullptr;
  std::size_t size = 0;
};

/// Owns device memory.
class Buffer {
 public:
  static Result<Buffer> allocate(std::size_t bytes) {
    void* memory = nullptr;
    Status status(andesite_memory_allocate(bytes, &memory));
    Buffer buffer;
    buffer.memory_.reset(memory);
    buffer.size_ = bytes;
    return {std::move(status), std::move(buffer)};
  }

  [[nodiscard]] void* data() const noexcept { return memory_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return memory_ ? size_ : 0; }
  [[nodiscard]] Workspace as_workspace() const noexcept { return {data(), size()}; }

 private:
  detail::Handle<void, andesite_memory_free> memory_;
  std::size_t size_ = 0;
};

inline Status fill_memory(void* device, std::uint8_t value, std::size_t bytes,
                          andesite_stream stream = nullptr) {
  return Status(andesite_memory_fill(device, value, bytes, stream));
}

inline Status copy_to_device(void* destination, const void* source, std::size_t bytes,
                             andesite_stream stream = nullptr) {
  return Status(andesite_copy_to_device(destination, source, bytes, stream));
}

inline Status copy_to_host(void* destination, const void* source, std::size_t bytes,
                           andesite_stream stream = nullptr) {
  return Status(andesite_copy_to_host(destination, source, bytes, stream));
}

// ---- Plans ----

struct PlanOptions {
  /// Use this kernel, named as by `andesite list`, and no other in its place.
  std::optional<std::string> kernel{};
  /// How the workgroups of one GEMM share K. If neither is set, the plan chooses.
  int split_k = 0;
  bool stream_k = false;
};

namespace detail {

// What the plans of all operations have in common.
class PlanBase {
 public:
  [[nodiscard]] std::size_t workspace_size() const {
    std::size_t bytes = 0;
    Status(andesite_plan_workspace_size(handle_.get(), &bytes)).throw_if_failed();
    return bytes;
  }

  [[nodiscard]] std::string kernel_name() const {
    const char* name = nullptr;
    Status(andesite_plan_kernel_name(handle_.get(), &name)).throw_if_failed();
    return name;
  }

 protected:
  explicit PlanBase(andesite_plan* plan) : handle_(plan) {}

  [[nodiscard]] const andesite_plan* handle() const noexcept { return handle_.get(); }

  static andesite_plan_options options_to_c(const PlanOptions& options) noexcept {
    andesite_plan_options c_options = ANDESITE_PLAN_OPTIONS_INIT;
    c_options.kernel = options.kernel ? options.kernel->c_str() : nullptr;
    c_options.split_k = options.split_k;
    c_options.stream_k = options.stream_k ? 1 : 0;
    return c_options;
  }

 private:
  Handle<andesite_plan, andesite_plan_destroy> handle_;
};

}  // namespace detail

// ---- Types and matrices ----

enum class DataType : std::uint8_t {
  none = ANDESITE_TYPE_NONE,
  f16 = ANDESITE_TYPE_F16,
  bf16 = ANDESITE_TYPE_BF16,
  f32 = ANDESITE_TYPE_F32,
  f64 = ANDESITE_TYPE_F64,
  i8 = ANDESITE_TYPE_I8,
  i32 = ANDESITE_TYPE_I32,
  f8_e4m3 = ANDESITE_TYPE_F8_E4M3,
  f8_e5m2 = ANDESITE_TYPE_F8_E5M2,
  f8_e4m3_fnuz = ANDESITE_TYPE_F8_E4M3_FNUZ,
  f8_e5m2_fnuz = ANDESITE_TYPE_F8_E5M2_FNUZ,
  i16 = ANDESITE_TYPE_I16,
  i64 = ANDESITE_TYPE_I64,
  u8 = ANDESITE_TYPE_U8,
  u16 = ANDESITE_TYPE_U16,
  u32 = ANDESITE_TYPE_U32,
  u64 = ANDESITE_TYPE_U64,
};

/// An operand's element type and layout. Strides count elements.
struct Matrix {
  DataType type = DataType::none;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  std::int64_t batch_stride = 0;
};

/// Contiguous rows that start `leading_dimension` elements apart.
[[nodiscard]] constexpr Matrix row_major(DataType type, std::int64_t leading_dimension,
                                         std::int64_t batch_stride = 0) noexcept {
  return {type, leading_dimension, 1, batch_stride};
}

/// Contiguous columns that start `leading_dimension` elements apart.
[[nodiscard]] constexpr Matrix column_major(DataType type, std::int64_t leading_dimension,
                                            std::int64_t batch_stride = 0) noexcept {
  return {type, 1, leading_dimension, batch_stride};
}

// ---- GEMM ----

/// A matrix of f32 factors for A or B. Its shape says what each covers: see andesite_scale.
struct Scale {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  std::int64_t batch_stride = 0;
};

/// A scale whose factors lie row after row, without gaps.
[[nodiscard]] constexpr Scale packed_scale(std::int64_t rows, std::int64_t columns,
                                           std::int64_t batch_stride = 0) noexcept {
  return {rows, columns, columns, 1, batch_stride};
}

enum class EpilogueKind : std::uint8_t {
  none = ANDESITE_EPILOGUE_NONE,
  scale = ANDESITE_EPILOGUE_SCALE,
  add = ANDESITE_EPILOGUE_ADD,
  multiply = ANDESITE_EPILOGUE_MULTIPLY,
  clamp = ANDESITE_EPILOGUE_CLAMP,
  relu = ANDESITE_EPILOGUE_RELU,
  gelu = ANDESITE_EPILOGUE_GELU,
  gelu_tanh = ANDESITE_EPILOGUE_GELU_TANH,
  silu = ANDESITE_EPILOGUE_SILU,
};

struct EpilogueOp {
  EpilogueKind kind = EpilogueKind::none;
  double factor = 0;
  double low = 0;
  double high = 0;
  Matrix tensor{};
};

namespace epilogue {

[[nodiscard]] constexpr EpilogueOp scale(double factor) noexcept {
  return {EpilogueKind::scale, factor};
}
[[nodiscard]] constexpr EpilogueOp add(const Matrix& tensor, double factor = 1) noexcept {
  return {EpilogueKind::add, factor, 0, 0, tensor};
}
[[nodiscard]] constexpr EpilogueOp multiply(const Matrix& tensor) noexcept {
  return {EpilogueKind::multiply, 0, 0, 0, tensor};
}
[[nodiscard]] constexpr EpilogueOp clamp(double low, double high) noexcept {
  return {EpilogueKind::clamp, 0, low, high};
}
[[nodiscard]] constexpr EpilogueOp relu() noexcept { return {EpilogueKind::relu}; }
[[nodiscard]] constexpr EpilogueOp gelu() noexcept { return {EpilogueKind::gelu}; }
[[nodiscard]] constexpr EpilogueOp gelu_tanh() noexcept { return {EpilogueKind::gelu_tanh}; }
[[nodiscard]] constexpr EpilogueOp silu() noexcept { return {EpilogueKind::silu}; }

/// Tensors that are broadcast: one value for each row of C, or for each column.
[[nodiscard]] constexpr Matrix per_row(DataType type, std::int64_t batch_stride = 0) noexcept {
  return {type, 1, 0, batch_stride};
}
[[nodiscard]] constexpr Matrix per_column(DataType type, std::int64_t batch_stride = 0) noexcept {
  return {type, 0, 1, batch_stride};
}

}  // namespace epilogue

/// C = epilogue(A * B), `batch` times. A is m by k, B is k by n, and C is m by n.
struct GemmProblem {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
  Matrix a{};
  Matrix b{};
  Matrix c{};
  Scale a_scale{};
  Scale b_scale{};
  std::array<EpilogueOp, ANDESITE_EPILOGUE_OPS> epilogue{};
  /// Each is the flag ANDESITE_GEMM_... of that name.
  bool grouped_rows = false;
  bool batch_invariant = false;
  bool fast_accumulation = false;
  bool allow_tf32 = false;
  bool unaligned_a = false;
  bool unaligned_b = false;
};

struct GemmOperands {
  const void* a = nullptr;
  const void* b = nullptr;
  void* c = nullptr;
  const void* a_scale = nullptr;
  const void* b_scale = nullptr;
  std::array<const void*, ANDESITE_EPILOGUE_OPS> tensors{};
  const void* offsets = nullptr;
};

namespace detail {

constexpr andesite_matrix to_c(const Matrix& matrix) noexcept {
  return {static_cast<andesite_data_type>(matrix.type), 0, matrix.row_stride, matrix.column_stride,
          matrix.batch_stride};
}

constexpr andesite_scale to_c(const Scale& scale) noexcept {
  return {scale.rows, scale.columns, scale.row_stride, scale.column_stride, scale.batch_stride};
}

constexpr andesite_gemm_problem to_c(const GemmProblem& problem) noexcept {
  andesite_gemm_problem c_problem = ANDESITE_GEMM_PROBLEM_INIT;
  c_problem.m = problem.m;
  c_problem.n = problem.n;
  c_problem.k = problem.k;
  c_problem.batch = problem.batch;
  c_problem.a = to_c(problem.a);
  c_problem.b = to_c(problem.b);
  c_problem.c = to_c(problem.c);
  c_problem.a_scale = to_c(problem.a_scale);
  c_problem.b_scale = to_c(problem.b_scale);
  for (std::size_t index = 0; index < problem.epilogue.size(); ++index) {
    const EpilogueOp& op = problem.epilogue[index];
    c_problem.epilogue[index] = {static_cast<andesite_epilogue_kind>(op.kind),
                                 0,
                                 op.factor,
                                 op.low,
                                 op.high,
                                 to_c(op.tensor)};
  }
  c_problem.flags = (problem.grouped_rows ? ANDESITE_GEMM_GROUPED_ROWS : 0) |
                    (problem.batch_invariant ? ANDESITE_GEMM_BATCH_INVARIANT : 0) |
                    (problem.fast_accumulation ? ANDESITE_GEMM_FAST_ACCUMULATION : 0) |
                    (problem.allow_tf32 ? ANDESITE_GEMM_ALLOW_TF32 : 0) |
                    (problem.unaligned_a ? ANDESITE_GEMM_UNALIGNED_A : 0) |
                    (problem.unaligned_b ? ANDESITE_GEMM_UNALIGNED_B : 0);
  return c_problem;
}

constexpr andesite_gemm_operands to_c(const GemmOperands& operands) noexcept {
  andesite_gemm_operands c_operands = ANDESITE_GEMM_OPERANDS_INIT;
  c_operands.a = operands.a;
  c_operands.b = operands.b;
  c_operands.c = operands.c;
  c_operands.a_scale = operands.a_scale;
  c_operands.b_scale = operands.b_scale;
  for (std::size_t index = 0; index < operands.tensors.size(); ++index) {
    c_operands.tensors[index] = operands.tensors[index];
  }
  c_operands.offsets = operands.offsets;
  return c_operands;
}

template <typename T>
auto to_c(const std::vector<T>& items) {
  std::vector<decltype(to_c(T{}))> c_items;
  c_items.reserve(items.size());
  for (const T& item : items) {
    c_items.push_back(to_c(item));
  }
  return c_items;
}

}  // namespace detail

class GemmPlan : public detail::PlanBase {
 public:
  static Result<GemmPlan> create(const GemmProblem& problem, const PlanOptions& options = {}) {
    const andesite_gemm_problem c_problem = detail::to_c(problem);
    const andesite_plan_options c_options = options_to_c(options);

    andesite_plan* plan = nullptr;
    Status status(andesite_gemm_plan_create(&c_problem, &c_options, &plan));
    return {std::move(status), GemmPlan(plan)};
  }

  Status launch(const GemmOperands& operands, Workspace workspace,
                andesite_stream stream = nullptr) const {
    const andesite_gemm_operands c_operands = detail::to_c(operands);
    return Status(
        andesite_gemm_launch(handle(), &c_operands, workspace.data, workspace.size, stream));
  }

 private:
  explicit GemmPlan(andesite_plan* plan) : PlanBase(plan) {}
};

/// Unrelated products in one launch.
class GemmArrayPlan : public detail::PlanBase {
 public:
  static Result<GemmArrayPlan> create(const std::vector<GemmProblem>& problems,
                                      const PlanOptions& options = {}) {
    const auto c_problems = detail::to_c(problems);
    const andesite_plan_options c_options = options_to_c(options);

    andesite_plan* plan = nullptr;
    Status status(
        andesite_gemm_array_plan_create(c_problems.data(), c_problems.size(), &c_options, &plan));
    return {std::move(status), GemmArrayPlan(plan)};
  }

  Status launch(const std::vector<GemmOperands>& operands, Workspace workspace,
                andesite_stream stream = nullptr) const {
    const auto c_operands = detail::to_c(operands);
    return Status(andesite_gemm_array_launch(handle(), c_operands.data(), c_operands.size(),
                                             workspace.data, workspace.size, stream));
  }

 private:
  explicit GemmArrayPlan(andesite_plan* plan) : PlanBase(plan) {}
};

// ---- Quantizing ----

struct QuantizeProblem {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t batch = 1;
  Matrix input{};
  Matrix output{};
  Scale scale{};
};

struct QuantizeOperands {
  const void* input = nullptr;
  void* output = nullptr;
  void* scale = nullptr;
};

class QuantizePlan : public detail::PlanBase {
 public:
  static Result<QuantizePlan> create(const QuantizeProblem& problem,
                                     const PlanOptions& options = {}) {
    andesite_quantize_problem c_problem = ANDESITE_QUANTIZE_PROBLEM_INIT;
    c_problem.rows = problem.rows;
    c_problem.columns = problem.columns;
    c_problem.batch = problem.batch;
    c_problem.input = detail::to_c(problem.input);
    c_problem.output = detail::to_c(problem.output);
    c_problem.scale = detail::to_c(problem.scale);
    const andesite_plan_options c_options = options_to_c(options);

    andesite_plan* plan = nullptr;
    Status status(andesite_quantize_plan_create(&c_problem, &c_options, &plan));
    return {std::move(status), QuantizePlan(plan)};
  }

  Status launch(const QuantizeOperands& operands, Workspace workspace,
                andesite_stream stream = nullptr) const {
    andesite_quantize_operands c_operands = ANDESITE_QUANTIZE_OPERANDS_INIT;
    c_operands.input = operands.input;
    c_operands.output = operands.output;
    c_operands.scale = operands.scale;
    return Status(
        andesite_quantize_launch(handle(), &c_operands, workspace.data, workspace.size, stream));
  }

 private:
  explicit QuantizePlan(andesite_plan* plan) : PlanBase(plan) {}
};

// ---- Primitives ----

enum class Algorithm : std::uint8_t {
  none = ANDESITE_ALGORITHM_NONE,
  reduce = ANDESITE_ALGORITHM_REDUCE,
  arg_reduce = ANDESITE_ALGORITHM_ARG_REDUCE,
  inclusive_scan = ANDESITE_ALGORITHM_INCLUSIVE_SCAN,
  exclusive_scan = ANDESITE_ALGORITHM_EXCLUSIVE_SCAN,
  sort = ANDESITE_ALGORITHM_SORT,
  segmented_reduce = ANDESITE_ALGORITHM_SEGMENTED_REDUCE,
  segmented_inclusive_scan = ANDESITE_ALGORITHM_SEGMENTED_INCLUSIVE_SCAN,
  segmented_exclusive_scan = ANDESITE_ALGORITHM_SEGMENTED_EXCLUSIVE_SCAN,
  segmented_sort = ANDESITE_ALGORITHM_SEGMENTED_SORT,
  reduce_by_key = ANDESITE_ALGORITHM_REDUCE_BY_KEY,
  inclusive_scan_by_key = ANDESITE_ALGORITHM_INCLUSIVE_SCAN_BY_KEY,
  exclusive_scan_by_key = ANDESITE_ALGORITHM_EXCLUSIVE_SCAN_BY_KEY,
  select = ANDESITE_ALGORITHM_SELECT,
  partition = ANDESITE_ALGORITHM_PARTITION,
  unique = ANDESITE_ALGORITHM_UNIQUE,
  run_length_encode = ANDESITE_ALGORITHM_RUN_LENGTH_ENCODE,
  top_k = ANDESITE_ALGORITHM_TOP_K,
  histogram = ANDESITE_ALGORITHM_HISTOGRAM,
  merge = ANDESITE_ALGORITHM_MERGE,
  lower_bound = ANDESITE_ALGORITHM_LOWER_BOUND,
  upper_bound = ANDESITE_ALGORITHM_UPPER_BOUND,
  adjacent_difference = ANDESITE_ALGORITHM_ADJACENT_DIFFERENCE,
};

enum class Operator : std::uint8_t {
  none = ANDESITE_OPERATOR_NONE,
  sum = ANDESITE_OPERATOR_SUM,
  product = ANDESITE_OPERATOR_PRODUCT,
  min = ANDESITE_OPERATOR_MIN,
  max = ANDESITE_OPERATOR_MAX,
};

/// Set the members that the algorithm takes, and no others.
struct PrimitiveProblem {
  Algorithm algorithm = Algorithm::none;
  Operator op = Operator::none;
  std::int64_t count = 0;
  DataType key_type = DataType::none;
  DataType value_type = DataType::none;
  DataType result_type = DataType::none;
  DataType offset_type = DataType::none;
  std::int64_t segments = 0;
  std::int64_t other_count = 0;
  std::int64_t k = 0;
  bool descending = false;
  int begin_bit = 0;
  int end_bit = 0;
};

struct PrimitiveOperands {
  const void* keys = nullptr;
  const void* values = nullptr;
  const void* flags = nullptr;
  const void* offsets = nullptr;
  const void* other_keys = nullptr;
  const void* other_values = nullptr;
  void* keys_out = nullptr;
  void* values_out = nullptr;
  void* indices_out = nullptr;
  void* totals_out = nullptr;
  void* count_out = nullptr;
};

class PrimitivePlan : public detail::PlanBase {
 public:
  static Result<PrimitivePlan> create(const PrimitiveProblem& problem,
                                      const PlanOptions& options = {}) {
    andesite_primitive_problem c_problem = ANDESITE_PRIMITIVE_PROBLEM_INIT;
    c_problem.algorithm = static_cast<andesite_algorithm>(problem.algorithm);
    c_problem.op = static_cast<andesite_operator>(problem.op);
    c_problem.count = problem.count;
    c_problem.key_type = static_cast<andesite_data_type>(problem.key_type);
    c_problem.value_type = static_cast<andesite_data_type>(problem.value_type);
    c_problem.result_type = static_cast<andesite_data_type>(problem.result_type);
    c_problem.offset_type = static_cast<andesite_data_type>(problem.offset_type);
    c_problem.segments = problem.segments;
    c_problem.other_count = problem.other_count;
    c_problem.k = problem.k;
    c_problem.descending = problem.descending ? 1 : 0;
    c_problem.begin_bit = problem.begin_bit;
    c_problem.end_bit = problem.end_bit;
    const andesite_plan_options c_options = options_to_c(options);

    andesite_plan* plan = nullptr;
    Status status(andesite_primitive_plan_create(&c_problem, &c_options, &plan));
    return {std::move(status), PrimitivePlan(plan)};
  }

  Status launch(const PrimitiveOperands& operands, Workspace workspace,
                andesite_stream stream = nullptr) const {
    andesite_primitive_operands c_operands = ANDESITE_PRIMITIVE_OPERANDS_INIT;
    c_operands.keys = operands.keys;
    c_operands.values = operands.values;
    c_operands.flags = operands.flags;
    c_operands.offsets = operands.offsets;
    c_operands.other_keys = operands.other_keys;
    c_operands.other_values = operands.other_values;
    c_operands.keys_out = operands.keys_out;
    c_operands.values_out = operands.values_out;
    c_operands.indices_out = operands.indices_out;
    c_operands.totals_out = operands.totals_out;
    c_operands.count_out = operands.count_out;
    return Status(
        andesite_primitive_launch(handle(), &c_operands, workspace.data, workspace.size, stream));
  }

 private:
  explicit PrimitivePlan(andesite_plan* plan) : PlanBase(plan) {}
};

}  // namespace andesite
