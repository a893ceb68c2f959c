#include "statistics/counter.hpp"

#include <algorithm>

#include "statistics/banks.hpp"
#include "statistics/coalescing.hpp"
#include "statistics/file.hpp"
#include "statistics/json.hpp"
#include "statistics/matrix_work.hpp"
#include "statistics/occupancy.hpp"

namespace andesite::detail::sim::statistics {
namespace {

Resources resources_of(const KernelInfo& kernel) {
  return {.wave_size = kernel.registers.lanes,
          .vector_registers = kernel.usage.vector_registers,
          .accumulator_registers = kernel.usage.accumulator_registers,
          .scalar_registers = kernel.usage.scalar_registers,
          .vector_spills = kernel.usage.vector_spills,
          .scalar_spills = kernel.usage.scalar_spills,
          .scratch_bytes = kernel.scratch_bytes,
          .lds_bytes = kernel.lds_bytes};
}

}  // namespace

/// Only sums are kept, so it does not matter which tally sees which workgroup.
class Counter::Tally final : public Watcher {
 public:
  explicit Tally(const Processor& processor) : processor_(&processor) {}

  void start(Dim3 /*workgroup*/) override { ++counts_.workgroups; }

  void before(const Wave& /*wave*/, const Instruction& instruction) override {
    if (instruction.number >= sites_.size()) sites_.resize(instruction.number + 1);
    current_ = &sites_[instruction.number];
    current_->instruction = &instruction;
    ++current_->runs;
  }

  void access(const Wave& /*wave*/, const Access& access, const LaneAddresses& addresses) override {
    const bool is_scalar = current_->instruction->traits->unit == Unit::scalar_memory;
    Directions& space = access.space == Space::lds       ? counts_.lds
                        : access.space == Space::scratch ? counts_.scratch
                                                         : counts_.global;
    Traffic& traffic = is_scalar ? counts_.scalar_loads : space[static_cast<unsigned>(access.kind)];
    ++traffic.accesses;
    traffic.bytes += u64{access.bytes} * std::popcount(access.lanes);
    if (access.space == Space::lds) {
      const BankUse use = use_of_banks(*processor_, access, addresses);
      traffic.cycles += use.cycles;
      traffic.conflicts += use.conflicts;
      current_->conflicts += use.conflicts;
    } else if (access.space == Space::global && !is_scalar) {
      const LineUse use = use_of_lines(access, addresses);
      traffic.lines += use.lines;
      traffic.least_lines += use.least_lines;
    }
  }

  void add_to(Record& record, const Program& program) const {
    Counts& counts = record.counts += counts_;
    for (const auto& [instruction, runs, conflicts] : sites_) {
      if (runs == 0) continue;
      const Traits& traits = *instruction->traits;
      const auto kind = std::ranges::find(classes, traits.unit, &InstructionClass::unit);
      counts.instructions.at(static_cast<std::size_t>(kind - classes.begin())) += runs;
      if (traits.unit == Unit::matrix) {
        const MatrixWork work = matrix_work(traits.mnemonic, *processor_);
        counts.matrix_operations += runs * work.operations;
        counts.matrix_cycles += runs * work.cycles;
      }
      if (conflicts == 0) continue;
      ConflictSite& site = record.conflict_sites[program.file_address(instruction->address)];
      if (site.conflicts == 0) {
        site.instruction = instruction->text;
        site.source = program.source_of(instruction->address);
        std::ranges::transform(site.source, site.source.begin(), as_utf8);
      }
      site.conflicts += conflicts;
    }
  }

 private:
  struct Site {
    const Instruction* instruction = nullptr;
    u64 runs = 0;
    u64 conflicts = 0;
  };

  const Processor* processor_;
  Counts counts_;
  std::vector<Site> sites_;  ///< By the instructions' numbers.
  Site* current_ = nullptr;
};

Counter::Counter(const Dispatch& dispatch, const Processor& processor)
    : dispatch_(&dispatch), processor_(&processor) {}

Counter::~Counter() = default;

Watcher& Counter::add_watcher() {
  return *tallies_.emplace_back(std::make_unique<Tally>(*processor_));
}

Record Counter::record() const {
  const Program& program = dispatch_->program();
  Record record{.name = as_utf8(program.kernel().name),
                .target = std::string(processor_->name),
                .resources = resources_of(program.kernel()),
                .occupancy = occupancy_of(*dispatch_, *processor_),
                .counts = {.launches = 1},
                .conflict_sites = {}};
  for (const auto& tally : tallies_) tally->add_to(record, program);
  record.counts.waves = record.counts.workgroups * dispatch_->waves_per_workgroup();
  return record;
}

void Counter::add_to(const std::string& path) const {
  const Record launch = record();
  update_file(path, [&](const std::string& text) { return with_launch(text, launch); });
}

}  // namespace andesite::detail::sim::statistics
