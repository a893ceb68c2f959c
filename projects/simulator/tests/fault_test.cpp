// Each fault aborts the process, with a report that says what happened and where.
#include <csignal>
#include <sstream>

#include "support.hpp"

namespace andesite::detail::sim {
namespace {

const Launch everyone{dim3(2, 3), 128};
const std::string any_address = "0x[0-9a-f]+";

std::string hex(u64 value) {
  std::ostringstream text;
  text << "0x" << std::hex << value;
  return text.str();
}

std::string hex(const void* pointer) { return hex(reinterpret_cast<u64>(pointer)); }

/// The whole report, as a regular expression, for a thread of workgroup (1, 2, 0).
std::string report(const std::string& cause, const std::string& kernel, const std::string& address,
                   const std::string& instruction, unsigned thread = 70) {
  return "^andesite-sim: " + cause + "[^\n]*\n  kernel: +" + kernel +
         "\n  workgroup: +\\(1, 2, 0\\)\n  lane: +" + std::to_string(thread % wave_size()) +
         " of wave " + std::to_string(thread / wave_size()) + ", which is thread \\(" +
         std::to_string(thread) + ", 0, 0\\)\n  address: +" + address +
         "\n  instruction: " + any_address + ": " + instruction + "[^\n]*\n";
}

#define EXPECT_FAULT(statement, pattern) \
  EXPECT_EXIT(statement, testing::KilledBySignal(SIGABRT), pattern)

struct ByteAccess {
  std::string kernel;
  int bytes;
  std::string kind;
};

TEST(Fault, OneByteOutsideAnAllocation) {
  const Array<u8> data(101, 0);
  const Array<u32> out(4);
  const std::string allocation = " the device allocation of 101 bytes at " + hex(data.data());
  const std::string before = " starts 1 byte before" + allocation;
  const std::string past = " ends 1 byte past" + allocation;
  for (const auto& [kernel, bytes, kind] :
       {ByteAccess{"load_byte", 1, "load"}, ByteAccess{"store_byte", 1, "store"},
        ByteAccess{"load_16_bytes", 16, "load"}}) {
    const std::string access =
        "invalid access: a " + std::to_string(bytes) + "-byte global " + kind;
    const std::string instruction = "(global|flat)_" + kind;
    u8* const first = data.data();
    u8* const last = first + 101 - bytes;
    run(kernel, everyone, first, out);
    run(kernel, everyone, last, out);
    EXPECT_FAULT(run(kernel, everyone, first - 1, out),
                 report(access + before, kernel, hex(first - 1), instruction));
    EXPECT_FAULT(run(kernel, everyone, last + 1, out),
                 report(access + past, kernel, hex(last + 1), instruction));
  }
}

TEST(Fault, OneLaneOfAFullWaveOneByteOutside) {
  const Array<u8> data(101, 0);
  const Array<u32> out(1);
  run("load_together", everyone, data, 100, out);
  for (const int step : {-1, 101}) {
    EXPECT_FAULT(run("load_together", everyone, data, step, out),
                 report("invalid access", "load_together", hex(data.data() + step), "[a-z]+_load"));
  }
  run("load_lds_together", everyone, 99, out);
  EXPECT_FAULT(run("load_lds_together", everyone, 100, out),
               report("invalid access", "load_lds_together", "0x64", "(ds|flat)_"));
}

TEST(Fault, AnAtomicOneBytePastAnAllocation) {
  const Array<u8> data(103, 0);
  u8* const last = data.data() + 96;
  run("add_atomically", everyone, last, nullptr);
  EXPECT_FAULT(run("add_atomically", everyone, last + 4, nullptr),
               report("invalid access: a 4-byte global atomic ends 1 byte past", "add_atomically",
                      hex(last + 4), "(global|flat)_atomic_add"));
}

TEST(Scalars, ALoadOneBytePastAnAllocationFaults) {
  const Array<u8> data(103, 0);
  const Array<u32> out(1);
  u8* const last = data.data() + 96;
  run("load_scalar", everyone, last, out);
  EXPECT_FAULT(run("load_scalar", everyone, last + 4, out),
               report("invalid access: a 4-byte global load ends 1 byte past", "load_scalar",
                      hex(last + 4), "s_load", 64));
}

TEST(Fault, AMisalignedAtomic) {
  const Array<u8> data(16, 0);
  EXPECT_FAULT(run("add_atomically", everyone, data.data() + 2, nullptr), "atomic is misaligned");
}

TEST(Fault, MemoryThatTheDeviceDoesNotHave) {
  std::vector<u8> pageable(1);
  u8* const freed = Array<u8>(1).data();
  for (u8* const pointer : {pageable.data(), static_cast<u8*>(nullptr), freed + 100}) {
    EXPECT_FAULT(run("store_byte", everyone, pointer, nullptr),
                 report("invalid access", "store_byte", hex(pointer), "(global|flat)_store"));
  }
}

TEST(Fault, AStoreToAConstant) {
  EXPECT_FAULT(run("store_to_constant", everyone),
               report("invalid access: a 4-byte global store goes to read-only memory",
                      "store_to_constant", any_address, "(global|flat)_store"));
}

TEST(Fault, OneByteOutsideLds) {
  const Array<u32> out(1);
  for (const std::string kind : {"load", "store"}) {
    const std::string kernel = kind + "_lds";
    const std::string access = "invalid access: a 1-byte LDS " + kind;
    run(kernel, everyone, 0, out);
    run(kernel, everyone, 99, out);
    EXPECT_FAULT(run(kernel, everyone, 100, out),
                 report(access + " ends 1 byte past the 100 bytes", kernel, "0x64", "(ds|flat)_"));
    // Without optimization the access is a flat one, which then misses the window of LDS.
    EXPECT_FAULT(run(kernel, everyone, -1, out),
                 report("invalid access: a 1-byte (LDS [a-z]+ starts 1 byte before|global)", kernel,
                        "0xf+", "(ds|flat)_"));
  }
}

TEST(Fault, OutsideScratch) {
  run("store_scratch", everyone, 99, nullptr);
  EXPECT_FAULT(run("store_scratch", everyone, 5000, nullptr),
               report("invalid access: a 1-byte scratch store ends", "store_scratch", any_address,
                      "(flat|scratch|buffer)_store"));
}

TEST(Fault, BytesThatAreNoInstructionOnceTheyAreReached) {
  run("no_encoding", everyone, 0);
  EXPECT_FAULT(run("no_encoding", everyone, 1),
               report("unknown instruction", "no_encoding", any_address, "\\.long 0xffffffff"));
}

TEST(Fault, AnInstructionThatIsNotImplemented) {
  EXPECT_FAULT(run("not_implemented", everyone),
               report("unknown instruction: the simulator does not implement s_sethalt",
                      "not_implemented", any_address, "s_sethalt 1"));
}

TEST(Fault, ATrap) {
  EXPECT_FAULT(run("trap", everyone), report("the kernel trapped", "trap", any_address, "s_trap"));
}

TEST(Fault, ACallToNowhere) {
  EXPECT_FAULT(run("call", everyone, u64{0x1000}),
               report("invalid jump", "call", "0x1000", "s_swap_?pc"));
}

TEST(Fault, ABarrierThatCanNeverComplete) {
  EXPECT_FAULT(run("stuck_barrier", everyone, Array<u32>(1, 0)),
               report("a barrier can never complete; wave 0 loops for ever", "stuck_barrier",
                      any_address, "s_barrier", 64));
  const Architecture architecture = processor().architecture;
  if (architecture == Architecture::rdna4 || architecture == Architecture::cdna5) {
    EXPECT_FAULT(run("wait_without_signal", {1, 64}),
                 "a barrier can never complete; wave 0 waits without having signalled");
  }
}

TEST(Fault, AWaitThatNothingCanEnd) {
  for (const u32 sleeps : {0, 1}) {
    EXPECT_FAULT(run("chain", {3, 1}, Array<u32>(4, 0), sleeps), "deadlock.*kernel: +chain");
  }
}

TEST(Fault, AWaitForAWorkgroupThatCannotBecomeResident) {
  const Array counts(tabulate(1001, [](u32 i) { return i == 1000 ? 1 : 0; }));
  EXPECT_FAULT(run("chain", {1000, 1}, counts, 1), "deadlock.*kernel: +chain");
}

}  // namespace
}  // namespace andesite::detail::sim
