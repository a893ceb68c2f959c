// HIP's calls for whole graphs: their shape, instantiating, launching and updating.
#include <algorithm>

#include "hip/release.hpp"
#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

/// Without a place for the nodes, gives their number. Places that are left over become null.
void give_nodes(const std::vector<Node*>& nodes, Node** to, std::size_t* count) {
  const std::size_t room = output(count);
  *count = to == nullptr ? nodes.size() : std::min(room, nodes.size());
  if (to != nullptr) std::fill(std::copy_n(nodes.begin(), *count, to), to + room, nullptr);
}

template <class Test>
std::vector<Node*> nodes_where(const Graphs& graphs, Graph* graph, const Test& test) {
  std::vector<Node*> nodes = graphs.at(graph).nodes;
  std::erase_if(nodes, [&](Node* node) { return !test(graphs.at(node)); });
  return nodes;
}

/// Changes all of the edges, or none.
Status change_edges(const char* name, Graph* graph, Node* const* from, Node* const* to,
                    std::size_t count, bool adds) {
  return call(name, [&](Runtime& runtime) {
    const Graphs& graphs = runtime.graphs;
    static_cast<void>(graphs.at(graph));
    std::map<Node*, std::vector<Node*>> changed;
    for (std::size_t edge = 0; edge < count; ++edge) {
      Node* const earlier = node_list(from, count)[edge];
      Node* const later = node_list(to, count)[edge];
      graphs.check_member(graph, earlier);
      graphs.check_member(graph, later);
      std::vector<Node*>& list =
          changed.try_emplace(later, graphs.at(later).dependencies).first->second;
      const bool existed = std::erase(list, earlier) != 0;
      require(earlier != later && existed != adds, hipErrorInvalidValue,
              adds ? "a dependency exists already, or is of a node on itself"
                   : "there is no such dependency");
      if (adds) list.push_back(earlier);
    }
    for (const auto& [node, list] : changed) graphs.at(node).dependencies = list;
  });
}

Status instantiate(const char* name, GraphExec** executable, Graph* graph, u64 flags = 0) {
  return call(name, [&](Runtime& runtime) {
    output(executable) = nullptr;
    require((flags & ~instantiation_flags) == 0, hipErrorInvalidValue, "there are no such flags");
    *executable = runtime.executable_graphs.add(
        std::make_shared<GraphExec>(runtime.graphs.instantiate(graph)));
  });
}

/// Nodes are paired in the order in which they were added.
std::pair<int, Node*> first_difference(const GraphExec& old, const GraphExec& next) {
  if (old.steps.size() != next.steps.size()) {
    return {hipGraphExecUpdateErrorTopologyChanged, nullptr};
  }
  for (std::size_t index = 0; const GraphExec::Step& step : next.steps) {
    const GraphExec::Step& before = old.steps[index++];
    if (step.type != before.type) return {hipGraphExecUpdateErrorNodeTypeChanged, step.node};
    if (step.dependencies != before.dependencies ||
        step.operations.size() != before.operations.size()) {
      return {hipGraphExecUpdateErrorTopologyChanged, step.node};
    }
  }
  return {hipGraphExecUpdateSuccess, nullptr};
}

GraphExec::Step& switchable_step(Runtime& runtime, GraphExec* executable, Node* node) {
  GraphExec::Step& step = runtime.executable_graphs.at(executable)->step_of(node);
  require(step.type <= NodeType::fill, hipErrorInvalidValue,
          "only kernels, copies and fills can be disabled");
  return step;
}

}  // namespace

Status hipGraphCreate(Graph** graph, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    output(graph) = nullptr;
    require(flags == 0, hipErrorInvalidValue, "the flags must be 0");
    *graph = runtime.graphs.create();
  });
}

Status hipGraphClone(Graph** clone, Graph* graph) {
  return call(__func__, [&](Runtime& runtime) {
    output(clone) = nullptr;
    *clone = runtime.graphs.clone(graph);
  });
}

Status hipGraphNodeFindInClone(Node** node, Node* original, Graph* clone) {
  return call(__func__, [&](Runtime& runtime) {
    const std::vector<Node*> found = nodes_where(
        runtime.graphs, clone, [&](const Node& other) { return other.original == original; });
    require(original != nullptr && !found.empty(), hipErrorInvalidValue,
            "the graph has no clone of this node");
    output(node) = found.front();
  });
}

Status hipGraphDestroy(Graph* graph) {
  return call(__func__, [&](Runtime& runtime) {
    for (const std::shared_ptr<Stream>& stream : runtime.queues.all()) {
      require(!stream->capture || stream->capture->graph != graph, hipErrorIllegalState,
              "a stream is still capturing into this graph");
    }
    runtime.graphs.destroy(graph);
  });
}

Status hipGraphDestroyNode(Node* node) {
  return call(__func__, [&](Runtime& runtime) { runtime.graphs.remove(node); });
}

Status hipGraphAddDependencies(Graph* graph, Node* const* from, Node* const* to,
                               std::size_t count) {
  return change_edges(__func__, graph, from, to, count, true);
}

Status hipGraphRemoveDependencies(Graph* graph, Node* const* from, Node* const* to,
                                  std::size_t count) {
  return change_edges(__func__, graph, from, to, count, false);
}

Status hipGraphGetNodes(Graph* graph, Node** nodes, std::size_t* count) {
  return call(__func__,
              [&](Runtime& runtime) { give_nodes(runtime.graphs.at(graph).nodes, nodes, count); });
}

Status hipGraphGetRootNodes(Graph* graph, Node** nodes, std::size_t* count) {
  return call(__func__, [&](Runtime& runtime) {
    const auto is_root = [](const Node& node) { return node.dependencies.empty(); };
    give_nodes(nodes_where(runtime.graphs, graph, is_root), nodes, count);
  });
}

Status hipGraphGetEdges(Graph* graph, Node** from, Node** to, std::size_t* count) {
  return call(__func__, [&](Runtime& runtime) {
    require((from == nullptr) == (to == nullptr), hipErrorInvalidValue,
            "both lists must be given, or neither");
    std::vector<Node*> earlier;
    std::vector<Node*> later;
    for (Node* const node : runtime.graphs.at(graph).nodes) {
      const std::vector<Node*>& dependencies = runtime.graphs.at(node).dependencies;
      earlier.insert(earlier.end(), dependencies.begin(), dependencies.end());
      later.resize(earlier.size(), node);
    }
    std::size_t room = output(count);
    give_nodes(earlier, from, &room);
    give_nodes(later, to, count);
  });
}

Status hipGraphNodeGetDependencies(Node* node, Node** nodes, std::size_t* count) {
  return call(__func__, [&](Runtime& runtime) {
    give_nodes(runtime.graphs.at(node).dependencies, nodes, count);
  });
}

Status hipGraphNodeGetDependentNodes(Node* node, Node** nodes, std::size_t* count) {
  return call(__func__, [&](Runtime& runtime) {
    const auto depends = [&](const Node& other) {
      return std::ranges::count(other.dependencies, node) != 0;
    };
    give_nodes(nodes_where(runtime.graphs, runtime.graphs.at(node).graph, depends), nodes, count);
  });
}

Status hipGraphNodeGetType(Node* node, int* type) {
  return call(__func__, [&](Runtime& runtime) {
    const NodeType own = runtime.graphs.at(node).operation.type;
    const bool is_higher = own <= NodeType::record_event && is_hip_5_2(runtime.settings);
    output(type) = static_cast<int>(own) + (is_higher ? 1 : 0);
  });
}

Status hipGraphInstantiate(GraphExec** executable, Graph* graph, Node** error_node, char* log,
                           std::size_t log_size) {
  offer(error_node, nullptr);
  if (log_size != 0) offer(log, '\0');
  return instantiate(__func__, executable, graph);
}

// Every launch renews a graph's allocations, which is what the one flag that matters here asks for.
Status hipGraphInstantiateWithFlags(GraphExec** executable, Graph* graph,
                                    unsigned long long flags) {
  return instantiate(__func__, executable, graph, flags);
}

Status hipGraphUpload(GraphExec* executable, Stream* stream) {
  return call(__func__, [&](Runtime& runtime) {
    runtime.executable_graphs.at(executable);
    runtime.stream(stream);
  });
}

Status hipGraphLaunch(GraphExec* executable, Stream* handle) {
  return call(__func__, [&](Runtime& runtime) {
    const std::shared_ptr<Stream> stream = runtime.stream(handle);
    for (const Operation& operation : runtime.executable_graphs.at(executable)->operations()) {
      submit(runtime, stream, operation);
      // The program may free it in the stream before the launch has run.
      if (const auto* const block = std::any_cast<Block>(&operation.parameters)) {
        runtime.blocks.add(*block).is_given_back = false;
      }
    }
  });
}

Status hipGraphExecUpdate(GraphExec* handle, Graph* graph, Node** error_node, int* result) {
  return call(__func__, [&](Runtime& runtime) {
    output(result) = hipGraphExecUpdateError;
    GraphExec& executable = *runtime.executable_graphs.at(handle);
    const GraphExec next = runtime.graphs.instantiate(graph);
    const auto [difference, node] = first_difference(executable, next);
    *result = difference;
    offer(error_node, node);
    require(difference == hipGraphExecUpdateSuccess, hipErrorGraphExecUpdateFailure,
            "the graph has other nodes or dependencies than the executable one");
    for (std::size_t index = 0; index < next.steps.size(); ++index) {
      executable.steps[index].operations = next.steps[index].operations;
    }
  });
}

Status hipGraphNodeGetEnabled(GraphExec* executable, Node* node, unsigned* is_enabled) {
  return call(__func__, [&](Runtime& runtime) {
    output(is_enabled) = switchable_step(runtime, executable, node).is_enabled ? 1 : 0;
  });
}

Status hipGraphNodeSetEnabled(GraphExec* executable, Node* node, unsigned is_enabled) {
  return call(__func__, [&](Runtime& runtime) {
    switchable_step(runtime, executable, node).is_enabled = is_enabled != 0;
  });
}

Status hipGraphExecDestroy(GraphExec* executable) {
  return call(__func__, [&](Runtime& runtime) { runtime.executable_graphs.remove(executable); });
}

}  // namespace andesite::detail::sim::hip
