// HIP's calls that describe a kernel: its name, its attributes and its occupancy.
#include <algorithm>
#include <utility>

#include "andesite/targets/occupancy.hpp"
#include "hip/modules.hpp"

namespace andesite::detail::sim::hip {
namespace {

Function& function_at(Runtime& runtime, const void* name) {
  return *find_function(runtime, name, current_device());
}

int spare_lds(const Function& function) {
  return function.module->processor->lds_bytes -
         static_cast<int>(function.program.kernel().lds_bytes);
}

FunctionAttributes attributes_of(const Function& function) {
  const KernelInfo& kernel = function.program.kernel();
  const std::string name(function.module->processor->name);
  // The major and the minor version, without the stepping.
  const int version = std::stoi(name.substr(3, name.size() - 4));
  return {.binaryVersion = version,
          .localSizeBytes = kernel.scratch_bytes,
          .maxDynamicSharedSizeBytes = function.most_dynamic_lds.value_or(spare_lds(function)),
          .maxThreadsPerBlock = static_cast<int>(kernel.max_workgroup_size),
          .numRegs = static_cast<int>(kernel.usage.vector_registers),
          .preferredShmemCarveout = function.carveout,
          .ptxVersion = version,
          .sharedSizeBytes = kernel.lds_bytes};
}

Status count_blocks(const char* name, int* blocks, const void* kernel, int threads, u64 lds_bytes,
                    unsigned flags) {
  return call(name, [&](Runtime& runtime) {
    require(threads > 0 && flags <= 1, hipErrorInvalidValue,
            "the block is empty, or there are no such flags");
    output(blocks) = static_cast<int>(
        blocks_per_unit(function_at(runtime, kernel), static_cast<u64>(threads), lds_bytes));
  });
}

/// The largest block of those that keep the most threads resident, and the grid that fills the
/// device.
Status choose_block(const char* name, int* grid, int* block, const void* kernel, u64 lds_bytes,
                    int limit, unsigned flags) {
  return call(name, [&](Runtime& runtime) {
    require(limit >= 0 && flags <= 1, hipErrorInvalidValue,
            "the limit is negative, or there are no such flags");
    const Function& function = function_at(runtime, kernel);
    const KernelInfo& info = function.program.kernel();
    const u64 lanes = info.registers.lanes;
    const u64 largest =
        std::min(info.max_workgroup_size, limit == 0 ? max_block_size : static_cast<u32>(limit));
    output(grid) = output(block) = 0;
    u64 most_threads = 0;
    for (u64 threads = largest; threads != 0; threads = round_up(threads, lanes) - lanes) {
      const u64 blocks = blocks_per_unit(function, threads, lds_bytes);
      if (blocks * threads <= most_threads) continue;
      most_threads = blocks * threads;
      *block = static_cast<int>(threads);
      *grid = static_cast<int>(blocks) * runtime.settings.compute_units;
    }
  });
}

Status check_hint(const char* name, const void* kernel, int hint, int last) {
  return call(name, [&](Runtime& runtime) {
    function_at(runtime, kernel);
    require(hint >= 0 && hint <= last, hipErrorInvalidValue, "there is no such configuration");
  });
}

}  // namespace

u64 blocks_per_unit(const Function& function, u64 threads, u64 dynamic_lds_bytes) {
  const KernelInfo& kernel = function.program.kernel();
  if (threads > kernel.max_workgroup_size ||
      std::cmp_greater(dynamic_lds_bytes, spare_lds(function))) {
    return 0;
  }
  const u64 lanes = kernel.registers.lanes;
  return residency_of({.waves = round_up(threads, lanes) / lanes,
                       .wave_size = lanes,
                       .vector_registers = kernel.usage.vector_registers,
                       .scalar_registers = kernel.usage.scalar_registers,
                       .lds_bytes = kernel.lds_bytes + dynamic_lds_bytes,
                       .spans_two_units = kernel.usage.spans_two_units},
                      *function.module->processor)
      .workgroups_per_unit;
}

const char* hipKernelNameRefByPtr(const void* kernel, Stream* stream) {
  const char* name = nullptr;
  call(__func__, [&](Runtime& runtime) {
    name = find_function(runtime, kernel, runtime.stream(stream)->device)
               ->program.kernel()
               .name.c_str();
  });
  return name;
}

const char* hipKernelNameRef(Function* function) {
  return hipKernelNameRefByPtr(function, nullptr);
}

Status hipFuncGetAttributes(FunctionAttributes* attributes, const void* kernel) {
  return call(__func__, [&](Runtime& runtime) {
    output(attributes) = attributes_of(function_at(runtime, kernel));
  });
}

Status hipFuncGetAttribute(int* value, int attribute, Function* function) {
  return call(__func__, [&](Runtime& runtime) {
    const FunctionAttributes all = attributes_of(*runtime.functions.at(function));
    const std::array<int, HIP_FUNC_ATTRIBUTE_MAX> values = {all.maxThreadsPerBlock,
                                                            static_cast<int>(all.sharedSizeBytes),
                                                            static_cast<int>(all.constSizeBytes),
                                                            static_cast<int>(all.localSizeBytes),
                                                            all.numRegs,
                                                            all.ptxVersion,
                                                            all.binaryVersion,
                                                            all.cacheModeCA,
                                                            all.maxDynamicSharedSizeBytes,
                                                            all.preferredShmemCarveout};
    require(attribute >= 0 && attribute < HIP_FUNC_ATTRIBUTE_MAX, hipErrorInvalidValue,
            "there is no such attribute");
    output(value) = values.at(static_cast<std::size_t>(attribute));
  });
}

// On AMD's cards these are hints: a launch may use all of LDS without asking.
Status hipFuncSetAttribute(const void* kernel, int attribute, int value) {
  return call(__func__, [&](Runtime& runtime) {
    Function& function = function_at(runtime, kernel);
    if (attribute == hipFuncAttributeMaxDynamicSharedMemorySize) {
      require(value >= 0 && value <= spare_lds(function), hipErrorInvalidValue,
              "static and dynamic LDS would exceed the device's");
      function.most_dynamic_lds = value;
    } else {
      require(attribute == hipFuncAttributePreferredSharedMemoryCarveout, hipErrorNotSupported,
              "the simulator has no such attribute");
      require(value >= -1 && value <= 100, hipErrorInvalidValue, "the value is no percentage");
      function.carveout = value;
    }
  });
}

Status hipFuncSetCacheConfig(const void* kernel, int preference) {
  return check_hint(__func__, kernel, preference, hipFuncCachePreferEqual);
}

Status hipFuncSetSharedMemConfig(const void* kernel, int banks) {
  return check_hint(__func__, kernel, banks, hipSharedMemBankSizeEightByte);
}

Status hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                    std::size_t lds_bytes) {
  return count_blocks(__func__, blocks, kernel, threads, lds_bytes, 0);
}

Status hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                             int threads, std::size_t lds_bytes,
                                                             unsigned flags) {
  return count_blocks(__func__, blocks, kernel, threads, lds_bytes, flags);
}

Status hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Function* function,
                                                          int threads, std::size_t lds_bytes) {
  return count_blocks(__func__, blocks, function, threads, lds_bytes, 0);
}

Status hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Function* function,
                                                                   int threads,
                                                                   std::size_t lds_bytes,
                                                                   unsigned flags) {
  return count_blocks(__func__, blocks, function, threads, lds_bytes, flags);
}

Status hipOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* kernel,
                                         std::size_t lds_bytes, int limit) {
  return choose_block(__func__, grid, block, kernel, lds_bytes, limit, 0);
}

Status hipModuleOccupancyMaxPotentialBlockSize(int* grid, int* block, Function* function,
                                               std::size_t lds_bytes, int limit) {
  return choose_block(__func__, grid, block, function, lds_bytes, limit, 0);
}

Status hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, Function* function,
                                                        std::size_t lds_bytes, int limit,
                                                        unsigned flags) {
  return choose_block(__func__, grid, block, function, lds_bytes, limit, flags);
}

}  // namespace andesite::detail::sim::hip
