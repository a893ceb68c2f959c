#include "peer.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "andesite/targets/error.hpp"

namespace andesite::detail::survey {
namespace {

using Object = std::shared_ptr<void>;

constexpr int most_proposals = 16;

struct Symbol {
  Symbol(void* library, const PeerInterface& interface, const char* suffix)
      : name(std::string(interface.prefix) + suffix), address(dlsym(library, name.c_str())) {
    if (address == nullptr) throw Error(ErrorKind::unsupported, "it lacks the function " + name);
  }

  [[nodiscard]] Status status_of(int code) const {
    if (code == 0) return {};
    return {ANDESITE_ERROR_UNSUPPORTED, fmt::format("{} failed with status {}", name, code)};
  }

  std::string name;
  void* address;
};

// One that returns a status.
template <class... Parameters>
struct Function : Symbol {
  using Symbol::Symbol;

  [[nodiscard]] int call(Parameters... arguments) const {
    return reinterpret_cast<int (*)(Parameters...)>(address)(arguments...);
  }
  void operator()(Parameters... arguments) const {
    status_of(call(arguments...)).throw_if_failed();
  }
};

template <class... Parameters>
class Factory {
 public:
  Factory(void* library, const PeerInterface& interface, const std::string& kind)
      : create_(library, interface, (kind + "Create").c_str()),
        destroy_(library, interface, (kind + "Destroy").c_str()) {}

  [[nodiscard]] Object operator()(Parameters... arguments) const {
    void* made = nullptr;
    create_(&made, arguments...);
    return {made, [this](void* object) { static_cast<void>(destroy_.call(object)); }};
  }

 private:
  Function<void**, Parameters...> create_;
  Function<void*> destroy_;
};

using Setter = Function<void*, int, const void*, std::size_t>;

void set(const Setter& setter, const Object& object, int attribute, auto value) {
  setter(object.get(), attribute, &value, sizeof value);
}

}  // namespace

struct Peer::Functions {
  void* library;
  const PeerInterface& interface;

  Symbol get_version{library, interface, "GetVersion"};
  Factory<> new_handle{library, interface, ""};
  Factory<int, int> new_product{library, interface, "MatmulDesc"};
  Factory<int, std::uint64_t, std::uint64_t, std::int64_t> new_layout{library, interface,
                                                                      "MatrixLayout"};
  Factory<> new_preferences{library, interface, "MatmulPreference"};
  Setter set_in_product{library, interface, "MatmulDescSetAttribute"};
  Setter prefer{library, interface, "MatmulPreferenceSetAttribute"};
  Function<void*, void*, void*, void*, void*, void*, void*, int, void*, int*> heuristic{
      library, interface, "MatmulAlgoGetHeuristic"};
  Function<void*, void*, const void*, const void*, void*, const void*, void*, const void*,
           const void*, void*, void*, void*, const void*, void*, std::size_t, void*>
      multiply{library, interface, "Matmul"};
};

// The peer is column-major, so it takes our C for its transpose, and gets B first.
struct Peer::Algorithm::Product {
  Object description;
  Object b;
  Object a;
  Object c;
};

Peer::Peer(const PeerInterface& interface, void* library)
    : interface_(interface), api_(new Functions{library, interface}), handle_(api_->new_handle()) {
  const auto spell = [unit = interface.version_major_unit](int version) {
    return fmt::format("{}.{}.{}", version / unit, version % unit / 100, version % 100);
  };
  const int version = packed_version();
  version_ = spell(version);
  if (version < interface.oldest_version) {
    throw Error(ErrorKind::unsupported, fmt::format("its version is {}, and {} or later is needed",
                                                    version_, spell(interface.oldest_version)));
  }
}

Peer::~Peer() = default;

int Peer::packed_version() const {
  const Symbol& symbol = api_->get_version;
  if (!interface_.version_takes_handle) {
    return static_cast<int>(reinterpret_cast<std::size_t (*)()>(symbol.address)());
  }
  int version = 0;
  symbol.status_of(reinterpret_cast<int (*)(void*, int*)>(symbol.address)(handle_.get(), &version))
      .throw_if_failed();
  return version;
}

std::vector<Peer::Algorithm> Peer::propose(const GemmProblem& problem,
                                           std::uint64_t workspace_bytes) const {
  const auto product = std::make_shared<Algorithm::Product>(Algorithm::Product{
      api_->new_product(interface_.compute_f32, lt::type_f32),
      api_->new_layout(lt::type_bf16, problem.k, problem.n, problem.b.column_stride),
      api_->new_layout(lt::type_bf16, problem.k, problem.m, problem.a.row_stride),
      api_->new_layout(lt::type_bf16, problem.n, problem.m, problem.c.row_stride)});
  set(api_->set_in_product, product->description, interface_.transpose_a, interface_.transposed);

  const Object preferences = api_->new_preferences();
  set(api_->prefer, preferences, lt::max_workspace_bytes, workspace_bytes);
  // It may split K, but like us it must keep the partial sums in f32.
  if (const std::optional<int> schemes = interface_.reduction_schemes) {
    set(api_->prefer, preferences, *schemes, lt::reduce_in_compute_type);
  }

  constexpr std::size_t word = sizeof(std::uint64_t);
  const std::size_t algorithm_words = interface_.algorithm_bytes / word;
  const std::size_t result_words = algorithm_words + sizeof(lt::ResultTail) / word;
  std::vector<std::uint64_t> results(most_proposals * result_words);
  int count = 0;
  const int status =
      api_->heuristic.call(handle_.get(), product->description.get(), product->b.get(),
                           product->a.get(), product->c.get(), product->c.get(), preferences.get(),
                           most_proposals, results.data(), &count);
  if (status == interface_.not_supported) return {};
  api_->heuristic.status_of(status).throw_if_failed();

  std::vector<Algorithm> algorithms;
  for (int rank = 0; rank < std::min(count, most_proposals); ++rank) {
    const std::uint64_t* result = &results[rank * result_words];
    lt::ResultTail tail{};
    std::memcpy(&tail, result + algorithm_words, sizeof tail);
    if (tail.status != 0 || tail.workspace_bytes > workspace_bytes) continue;
    Algorithm& algorithm = algorithms.emplace_back();
    algorithm.peer_ = this;
    algorithm.product_ = product;
    algorithm.words_.assign(result, result + algorithm_words);
    algorithm.rank_ = rank;
  }
  return algorithms;
}

Status Peer::Algorithm::launch(const GemmOperands& operands, Workspace workspace) const {
  const float one = 1;
  const float zero = 0;
  const auto& multiply = peer_->api_->multiply;
  const auto& [description, b, a, c] = *product_;
  return multiply.status_of(multiply.call(peer_->handle_.get(), description.get(), &one, operands.b,
                                          b.get(), operands.a, a.get(), &zero, operands.c, c.get(),
                                          operands.c, c.get(), words_.data(), workspace.data,
                                          workspace.size, nullptr));
}

}  // namespace andesite::detail::survey
